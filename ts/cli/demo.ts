import { type DemoRun, demo } from '../demo/demo.js';
import { headline } from '../training/metrics.js';
import { verdict } from './figures.js';
import { type CommonOptions, print, printJson, showProgress } from './terminal.js';

function show({ title, command, validation, test, report }: DemoRun): void {
  const lines = [
    `$ ${command}`,
    ...verdict(validation).split('\n'),
    `on ${test.n} rows that training never saw: ${headline(test)}`,
    ...(report ? [`open its report in a browser: ${report}`] : []),
  ];
  print(`${title}\n${lines.map((line) => `  ${line}`).join('\n')}\n`);
}

export async function run({
  out,
  json,
  seed,
  threads,
}: CommonOptions & { out?: string; seed?: number }): Promise<void> {
  const result = await demo({ folder: out, seed, threads, onProgress: showProgress, onRun: json ? undefined : show });
  if (json) return printJson(result);
  for (const reason of result.leftOut) print(`Left out ${reason}\n`);
  print(`The tables and models are in ${result.folder}. Copy a table's layout for your own data.`);
}
