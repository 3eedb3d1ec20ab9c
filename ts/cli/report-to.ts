import type { Destination } from '../report/option.js';

/** `--report`, with the command line as a POSIX shell would take it again. */
export function reportTo(path: string | undefined): Destination | undefined {
  const quoted = (word: string): string => (/^[\w.,:/=+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return path === undefined
    ? path
    : { path, command: ['spectrograde', ...process.argv.slice(2).map(quoted)].join(' ') };
}
