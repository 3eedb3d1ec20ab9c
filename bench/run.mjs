// Times each case beside its Python peers, on one core, and checks that both computed the same thing.
// Usage: npm run bench [-- [--json FILE] [PART OF A CASE'S NAME]...]
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { columns } from '../dist/cli/terminal.js';
import { backboneCases } from './cases/backbones.mjs';
import { chemometricsCases } from './cases/chemometrics.mjs';
import { cubeCases } from './cases/cubes.mjs';
import { learningCases } from './cases/learning.mjs';
import { photoCases } from './cases/photos.mjs';
import { queueCases } from './cases/queue.mjs';
import { servingCases } from './cases/serving.mjs';
import { shapCases } from './cases/shap.mjs';
import { spectraCases } from './cases/spectra.mjs';
import { startCases } from './cases/start.mjs';
import { svmCases } from './cases/svm.mjs';
import { tableCases } from './cases/tables.mjs';
import { installPeers } from './peer.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: 'string' } } });
const cases = [
  ...spectraCases,
  ...svmCases,
  ...backboneCases,
  ...photoCases,
  ...chemometricsCases,
  ...learningCases,
  ...cubeCases,
  ...shapCases,
  ...servingCases,
  ...queueCases,
  ...tableCases,
  ...startCases,
].filter(({ name }) => positionals.length === 0 || positionals.some((part) => name.includes(part)));
if (cases.length === 0) throw new Error(`no case is named like ${positionals.join(' or ')}`);
installPeers();

const rows = [];
for (const { name, run } of cases) {
  console.error(`${name}...`);
  for (const row of await run()) {
    const ratio = row.peerMs / row.ms;
    rows.push({ name, ...row, ratio, met: row.limit ? row.value < row.limit : ratio >= row.target });
  }
}

const short = (value) => String(Number(value.toPrecision(3)));
const line = ({ name, peer, peerMs, ms, ratio, target, what, value, limit, met }) =>
  limit
    ? [what, '', '', short(value), '', `< ${limit}`, met ? 'met' : 'MISSED']
    : [name, peer, short(peerMs), short(ms), `${short(ratio)}x`, `${target}x`, met ? 'met' : 'MISSED'];
const machine = `${cpus()[0].model.trim()}, Node ${process.version}`;
console.log(
  `${machine}\n${columns([['work', 'peer', 'peer ms', 'ours', 'ratio', 'target', ''], ...rows.map(line)], 'left')}`,
);
if (values.json) writeFileSync(values.json, `${JSON.stringify({ machine, rows }, null, 2)}\n`);
process.exitCode = rows.every(({ met }) => met) ? 0 : 1;
