import { statSync } from 'node:fs';
import type { Destination } from '../report/option.js';
import { fail } from '../support/errors.js';
import { checkWritable } from '../support/files.js';

/** Fails before any work if `out` cannot be written, or is one of the files that the command reads. */
export function checkOutput(out: string, inputs: (string | undefined)[]): void {
  checkWritable(out);
  const identity = (path: string): string | undefined => {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats && `${stats.dev} ${stats.ino}`;
  };
  const paths = inputs.flatMap((input) => (input === undefined ? [] : [input, input.slice(input.indexOf('=') + 1)]));
  const own = identity(out);
  if (own && paths.some((path) => identity(path) === own))
    fail('INVALID_OPTION', `--out would overwrite the input ${out}; name another file`);
}

/** `--report`, with the command line as a POSIX shell would take it again. */
export function reportTo(path: string | undefined): Destination | undefined {
  const quoted = (word: string): string => (/^[\w.,:/=+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return path === undefined
    ? path
    : { path, command: ['spectrograde', ...process.argv.slice(2).map(quoted)].join(' ') };
}
