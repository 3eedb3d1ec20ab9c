// Results go to standard output; progress and warnings go to standard error.
import type * as CliProgress from 'cli-progress';
import { short } from '../support/numbers.js';
import { load } from '../support/package.js';
import type { Progress } from '../support/progress.js';

export interface CommonOptions {
  threads?: number;
  json?: boolean;
}

const TICK_MS = 10_000;

let bar: CliProgress.SingleBar | undefined;

/** Where the stage stood at the last two ticks. The rate is taken from the older, so that it follows a change of pace. */
let marks = [{ time: 0, done: 0 }];

export function clearProgress(): void {
  bar?.stop();
  bar = undefined;
}

export function rateOf(count: number, ms: number): string {
  return `${short((1000 * count) / Math.max(ms, 1))} a second`;
}

/** A bar on a terminal, and elsewhere a line for each stage. A total of 0 is not known, and rows are counted. */
export function showProgress({ stage, done, total }: Progress): void {
  const now = { time: performance.now(), done };
  if (done === 0) marks = [now];
  const isTick = now.time - marks[0].time >= TICK_MS;
  if (isTick) marks = [now, marks[0]];
  const [, since = marks[0]] = marks;
  const rate = rateOf(done - since.done, now.time - since.time);
  if (!process.stderr.isTTY) {
    if (done === 0) console.error(`${stage}...`);
    if (total === 0 && isTick) console.error(`${stage}: ${done} rows, ${rate}`);
    return;
  }
  if (!bar) {
    const { SingleBar }: typeof CliProgress = load('cli-progress');
    bar = new SingleBar({
      format: total > 0 ? '{stage} [{bar}] {percentage}%' : '{stage}: {value} rows, {rate}',
      barsize: 30,
      clearOnComplete: true,
      linewrap: true,
      gracefulExit: false,
    });
    bar.start(total, done, { stage, rate });
  }
  bar.setTotal(total);
  bar.update(done, { stage, rate });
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
