// Results go to standard output; progress and warnings go to standard error.
import type * as CliProgress from 'cli-progress';
import { load } from '../support/package.js';
import type { Progress } from '../support/progress.js';

export interface CommonOptions {
  threads?: number;
  json?: boolean;
}

let bar: CliProgress.SingleBar | undefined;

export function clearProgress(): void {
  bar?.stop();
  bar = undefined;
}

/** A bar on a terminal, and a line for each stage elsewhere. A total of 0 is not known. */
export function showProgress({ stage, done, total }: Progress): void {
  if (!process.stderr.isTTY) {
    if (done === 0) console.error(`${stage}...`);
    return;
  }
  if (!bar) {
    const { SingleBar }: typeof CliProgress = load('cli-progress');
    bar = new SingleBar({
      format: total > 0 ? '{stage} [{bar}] {percentage}%' : '{stage}: {value} rows',
      barsize: 30,
      clearOnComplete: true,
      linewrap: true,
      gracefulExit: false,
    });
    bar.start(total, done, { stage });
  }
  bar.setTotal(total);
  bar.update(done, { stage });
  if (done === total) clearProgress();
}

/** Ids and labels come from users' files, and must not drive the terminal. */
function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '?');
}

export function warn(text: string): void {
  clearProgress();
  console.error(printable(text));
}

export function print(text: string): void {
  clearProgress();
  console.log(printable(text));
}

export function printJson(value: unknown): void {
  clearProgress();
  console.log(JSON.stringify(value, null, 2));
}

/** The first column to the left, and the others as `align` says. */
export function columns(rows: (string | number)[][], align: 'left' | 'right' = 'right'): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const padded = (cell: string | number, column: number): string =>
    String(cell)[column === 0 || align === 'left' ? 'padEnd' : 'padStart'](widths[column]);
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
