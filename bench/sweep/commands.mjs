import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../measure.mjs';
import { peerCommand, peerEnvironment } from '../peer.mjs';
import { cube, FOLDER, files, joined, nameOf, once, photos, table, workbook } from './inputs.mjs';

const LIMIT_MS = 120_000;
const PRINT_CPU =
  'data:text/javascript,process.on("exit",()=>{const{user,system}=process.cpuUsage();console.error((user+system)/1e3)})';

/** The processor time in ms that a process prints last, or Infinity if it ran past the limit. */
function cpuOfProcess([program, ...args], timeout, env) {
  const options = { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'], timeout, killSignal: 'SIGKILL', env };
  const { status, stderr, error } = spawnSync(program, args, options);
  if (error?.code === 'ETIMEDOUT') return Infinity;
  if (status !== 0) throw new Error(`${args.join(' ')}: ${stderr}`);
  return Number(stderr.trim().split('\n').at(-1));
}

const cpuOf = (args) =>
  cpuOfProcess([process.execPath, '--import', PRINT_CPU, CLI, ...args, '--threads', '1'], LIMIT_MS);

const out = (extension) => join(FOLDER, `out.${extension}`);
const training = (shape, recipe, target) => ['train', table(shape), '--target', target, '--recipe', recipe, '--out'];
const train =
  (recipe, target, ...more) =>
  (shape) => [...training(shape, recipe, target), out('sgm'), ...more];

const RIDGE = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'ridge' } };
const ridge = () => once('ridge.json', (path) => writeFileSync(path, JSON.stringify(RIDGE)));

/** Of 200 rows, so that only what is scored grows. */
function model({ cols, classes }, recipe = 'pls') {
  const shape = { rows: 200, cols, classes };
  return once(`${nameOf(shape)}-${recipe}.sgm`, (path) =>
    cpuOf([...training(shape, recipe, 'grade'), path, '--no-validate']),
  );
}

/** [name, the shapes to try, its arguments for a shape] */
const COMMANDS = [
  ['inspect', 'rows tall wide', (shape) => ['inspect', table(shape), '--target', 'grade']],
  ['inspect xlsx', 'rows', (shape) => ['inspect', workbook(shape), '--target', 'grade']],
  ['inspect folder', 'files', (shape) => ['inspect', files(shape)]],
  ['table', 'files', (shape) => ['table', files(shape)]],
  ['measure', 'photos', (shape) => ['measure', photos(shape)]],
  ['train pls', 'rows tall wide classes', train('pls', 'grade')],
  ['train pls numbers', 'tall', train('pls', 'fat')],
  ['train pls groups', 'tall', train('pls', 'grade', '--group', 'animal')],
  ['train pls report', 'tall wide classes', train('pls', 'grade', '--report', out('html'))],
  ['train auto', 'narrow^2 wide classes', train('auto', 'grade', '--no-validate')],
  ['train auto numbers', 'narrow^2', train('auto', 'fat', '--no-validate')],
  ['compare', 'tall', (shape) => ['compare', table(shape), '--target', 'fat', '--recipe', 'pls', '--recipe', ridge()]],
  ['predict files', 'files', (shape) => ['predict', model(shape), files(shape)]],
  ['predict xlsx', 'rows', (shape) => ['predict', model(shape), workbook(shape)]],
  ['predict specimens', 'tall', (shape) => ['predict', model(shape), table(shape), '--specimen', 'animal']],
  ['evaluate', 'tall wide classes', (shape) => ['evaluate', model(shape), table(shape)]],
  ['evaluate joined', 'tall', (shape) => ['evaluate', model(shape), ...joined(shape)]],
  ['evaluate report', 'tall', (shape) => ['evaluate', model(shape), table(shape), '--report', out('html')]],
  ['explain', 'tall wide classes', (shape) => ['explain', model(shape), table(shape)]],
  ['explain auto', 'rows', (shape) => ['explain', model(shape, 'auto'), table(shape)]],
  ['explain report', 'tall wide', (shape) => ['explain', model(shape), table(shape), '--report', out('html')]],
  ['map', 'pixels', (shape) => ['map', model(shape), cube(shape), '--background', 'none', '--out', out('png')]],
  [
    'transfer',
    'standards bands',
    (shape) => [
      'transfer',
      model(shape),
      '--from',
      table(shape),
      '--to',
      table({ ...shape, gain: 1.1 }),
      '--out',
      out('sgm'),
    ],
  ],
];

/** The arguments of peers/sweep_commands.py. run.mjs has the peers of `auto` and `map`; reports have none. */
const PEERS = {
  inspect: (shape) => ['inspect', table(shape)],
  'inspect xlsx': (shape) => ['inspect', workbook(shape)],
  'inspect folder': (shape) => ['table', files(shape)],
  table: (shape) => ['table', files(shape)],
  measure: (shape) => ['measure', photos(shape)],
  'train pls': (shape) => ['train', table(shape), 'grade'],
  'train pls numbers': (shape) => ['train', table(shape), 'fat'],
  'train pls groups': (shape) => ['train', table(shape), 'grade'],
  'predict files': (shape) => ['predict', files(shape)],
  'predict xlsx': (shape) => ['predict', workbook(shape)],
  'predict specimens': (shape) => ['specimens', table(shape)],
  evaluate: (shape) => ['evaluate', table(shape)],
  'evaluate joined': (shape) => ['evaluate', ...joined(shape)],
  explain: (shape) => ['explain', table(shape)],
};

export const commandCases = COMMANDS.map(([name, shapes, args]) => ({
  name,
  shapes,
  time: (shape) => cpuOf(args(shape)),
  timePeer(shape, limit) {
    if (!PEERS[name] || limit === Infinity) return undefined;
    const ms = cpuOfProcess(peerCommand('sweep_commands.py', ...PEERS[name](shape)), limit, peerEnvironment);
    return { ms: Math.min(ms, limit), finished: ms < limit };
  },
}));
