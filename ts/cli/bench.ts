import { type Benchmark, type BenchOptions, bench } from '../bench/bench.js';
import type { Verdict } from '../bench/slowdown.js';
import { fail } from '../support/errors.js';
import { checkOutput, writeWhole } from '../support/files.js';
import { sum } from '../support/lists.js';
import { percent, short, signed } from '../support/numbers.js';
import { counted } from '../support/text.js';
import { EXIT } from './exit-codes.js';
import { type CommonOptions, columns, print, printJson, showProgress, warn } from './terminal.js';

const VERDICTS: Record<Verdict, string> = {
  slower: 'slower',
  same: 'within the tolerance',
  unclear: 'too near the tolerance, or too noisy, to tell',
};

function describe({ job, rows, rowsPerSecond, latency, stages, comparison }: Benchmark): string {
  const total = sum(stages.map(({ msPerRow }) => msPerRow));
  const table = stages.map(({ stage, msPerRow }) => [stage, short(msPerRow), percent(msPerRow / total)]);
  const { calls, p50, p95, p99 } = latency;
  return [
    `Throughput: ${short(rowsPerSecond)} rows a second, over ${counted(rows, 'row')} on ${counted(job.threads, 'thread')}`,
    `One sample: ${short(p50)} ms (p50), ${short(p95)} ms (p95), ${short(p99)} ms (p99), over ${calls} calls`,
    `\n${columns([['stage', 'ms a row', 'share'], ...table])}`,
    ...(comparison
      ? [`\nCPU time against the baseline: ${signed(comparison.change, percent)}, ${VERDICTS[comparison.verdict]}`]
      : []),
  ].join('\n');
}

export async function run(
  model: string,
  tables: string[],
  { json, save, ...options }: CommonOptions & BenchOptions & { save?: string },
): Promise<number> {
  if (save !== undefined) {
    if (!/\.json$/i.test(save)) fail('INVALID_OPTION', `--save must end in .json, and is "${save}"`);
    checkOutput(save, [model, ...tables]);
  }
  const result = await bench(model, tables, { ...options, onWarning: warn, onProgress: showProgress });
  const isSlower = result.comparison?.verdict === 'slower';
  if (json) printJson(result);
  else print(describe(result));
  // Or running the same command again would pass.
  if (save && isSlower) warn(`${save} was not written, since scoring is slower`);
  else if (save) await writeWhole(save, [`${JSON.stringify(result, null, 2)}\n`]);
  return isSlower ? EXIT.failed : EXIT.done;
}
