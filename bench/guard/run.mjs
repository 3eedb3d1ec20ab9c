// Times the working tree against a git ref, in turns, and fails on a real slowdown.
// Usage: npm run bench:guard [-- [REF] [--only PART OF A WORKLOAD'S NAME]...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { columns } from '../../dist/cli/terminal.js';
import { range } from '../../dist/support/lists.js';
import { percent, short, signed } from '../../dist/support/numbers.js';
import { WORK } from '../peer.mjs';
import { buildRef, commitOf, copyTree } from './build-ref.mjs';
import { writeInputs } from './inputs.mjs';
import { Side } from './side.mjs';
import { Trial } from './trial.mjs';
import { CALLS, COMMANDS, MODELS } from './workloads.mjs';

/** A call is timed in short turns, so that both sides meet the same noise. */
const TURNS = { count: 5, leastMs: 6 };

function refuse(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', multiple: true, default: [''] } },
});
const [ref = 'HEAD'] = positionals;
const commit = commitOf(ref) ?? refuse(`"${ref}" is not a commit, branch or tag of this clone`);
const trials = Object.keys({ ...CALLS, ...COMMANDS })
  .filter((name) => values.only.some((part) => name.includes(part)))
  .map((name) => new Trial(name));
if (trials.length === 0) refuse(`no workload is named like ${values.only.join(' or ')}`);

console.error(`building ${ref}...`);
const work = join(WORK, 'guard');
const built = { ref: buildRef(commit, work), tree: copyTree(work) };
const inputs = mkdtempSync(join(tmpdir(), 'spectrograde-guard-'));
process.on('exit', () => rmSync(inputs, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
await writeInputs(inputs);
const sides = { ref: new Side(built.ref, inputs), tree: new Side(built.tree, inputs) };
const inOrder = (turn) => (turn % 2 ? ['tree', 'ref'] : ['ref', 'tree']);
const endProcesses = () => Object.values(sides).map((side) => side.endProcess());

// A model that cannot be trained shows in the workloads that need it.
for (const name of Object.keys(MODELS))
  for (const [label, side] of Object.entries(sides))
    await side
      .ask('train', name)
      .catch(({ message }) => console.error(`the ${label} cannot train ${name}: ${message}`));
endProcesses();

async function measure(trial, round) {
  const { name } = trial;
  if (name in COMMANDS) return trial.add([await trial.onEach(inOrder(round), (side) => sides[side].timeCommand(name))]);
  await trial.onEach(inOrder(round), (side) => sides[side].ask('prepare', name));
  const turns = [];
  for (const turn of range(TURNS.count))
    turns.push(await trial.onEach(inOrder(round + turn), (side) => sides[side].ask('time', TURNS.leastMs)));
  trial.add(turns);
}

for (let round = 0, open = trials; open.length > 0; round++, open = open.filter(({ outcome }) => !outcome)) {
  console.error(`round ${round + 1}: ${open.length > 3 ? `${open.length} workloads` : open.map(({ name }) => name)}`);
  for (const trial of open) await measure(trial, round);
  endProcesses();
}

function line(trial) {
  const change = (clock) => signed(trial.median(clock) - 1, percent);
  const figures = trial.pairs.length > 0 ? [short(trial.median('ms')), change('cpu'), change('wall')] : ['', '', ''];
  return [trial.name, ...figures, trial.pairs.length, trial.outcome];
}

console.log(`The working tree against ${ref} (${commit.slice(0, 7)})`);
console.log(columns([['workload', 'ref ms', 'CPU', 'wall', 'pairs', ''], ...trials.map(line)]));
for (const { name, errors } of trials)
  for (const [side, error] of Object.entries(errors)) console.log(`${name}: the ${side} cannot run it: ${error}`);
if (trials.every(({ pairs }) => pairs.length === 0)) console.log('Nothing could be compared.');
process.exitCode = trials.some(({ fails }) => fails) ? 1 : 0;
