import { statSync } from 'node:fs';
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
