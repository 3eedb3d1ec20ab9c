import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { costOf } from '../../dist/bench/clock.js';
import { createDataset, loadModel, readDataset, summarize, train } from '../../dist/index.js';
import * as k from '../../dist/kernels/index.js';
import { range } from '../../dist/support/lists.js';
import { peerCommand, peerEnvironment } from '../peer.mjs';
import { simulatedSpectra } from '../simulated.mjs';
import { disc, joined, table } from './inputs.mjs';

function inputsOf(shape) {
  const { rows, cols, classes = 3 } = shape;
  const { x, y } = simulatedSpectra(rows, cols, classes);
  const few = { data: x.data.subarray(0, 200 * cols), rows: 200, cols };
  return { shape, x, y, classes, few, fewY: y.subarray(0, 200), axis: range(cols), first: x.data.slice(0, cols) };
}

const layersOf = ({ classes }) => [{ kind: 'dense', size: 64 }, { kind: 'relu' }, { kind: 'dense', size: classes }];
const datasetOf = ({ x, y, axis }) =>
  createDataset({ inputs: { spectrum: { axis, values: x } }, target: y, task: 'classify' });
const modelOf = ({ few, fewY, axis }) =>
  train(datasetOf({ x: few, y: fewY, axis }), { recipe: 'pls', validate: false, threads: 1 });
const samplesOf = ({ x }) =>
  range(x.rows).map((row) => ({ spectrum: x.data.subarray(row * x.cols, (row + 1) * x.cols) }));
const serving = async (d) => ({
  model: await loadModel(await (await modelOf(d)).toBytes(), { threads: 1 }),
  samples: samplesOf(d),
});
const svmOf = ({ few, fewY, classes }) => k.svmFit(few, fewY, { classes, gamma: 1 });

/** [name, the shapes to try, the call, what it needs made first] */
const CALLS = [
  ['readDataset', 'tall wide', (_, path) => readDataset(path, { target: 'grade' }), (d) => table(d.shape)],
  ['readDataset joined', 'tall', (_, paths) => readDataset(paths, { target: 'grade' }), (d) => joined(d.shape)],
  ['createDataset', 'tall wide', datasetOf],
  ['model.predict', 'tall wide', async (_, { model, samples }) => summarize(await model.predict(samples)), serving],
  ['reflectance', 'tall wide', (d) => k.reflectance(d.x, d.first)],
  ...[k.absorbance, k.savgol, k.snv, k.l2].map((call) => [call.name, 'tall wide', (d) => call(d.x)]),
  ['msc', 'tall wide', (d) => k.msc(d.x, d.first)],
  [
    'resample',
    'tall wide',
    (d) =>
      k.resample(
        d.x,
        d.axis,
        d.axis.slice(1).map((band) => band - 0.5),
      ),
  ],
  ...k.FIELD_KINDS.map((kind) => [`field ${kind}`, 'wide', (d) => k.field(d.x, { kind })]),
  ['mahalanobisScreen', 'rows^2 tall wide', (d) => k.mahalanobisScreen(d.x)],
  ['spearman', 'tall wide', (d) => k.spearman(d.x, d.y)],
  ['kennardStone', 'tall^2 wide', (d) => k.kennardStone(d.x, 100)],
  ['pca', 'rows^2 tall wide', (d) => k.pca(d.x, 10)],
  ['plsFit', 'rows tall wide classes', (d) => k.plsFit(d.x, d.y, { components: [5, 10, 20], classes: d.classes })],
  ['ldaFit', 'rows^2 tall wide classes', (d) => k.ldaFit(d.x, d.y, { shrinkage: [0.1], classes: d.classes })],
  ['ridgeFit', 'rows^2 tall wide', (d) => k.ridgeFit(d.x, d.y, { shrinkage: [0.1] })],
  ['discriminant', 'rows^2 tall wide classes', (d) => k.discriminant(d.x, d.y, { method: 'mlda', classes: d.classes })],
  ['successiveProjections', 'tall wide', (d) => k.successiveProjections(d.x, 20)],
  [
    'applyLinear',
    'tall wide',
    (d, [fit]) => k.applyLinear(fit, d.x),
    (d) => k.ridgeFit(d.x, d.y, { shrinkage: [0.1] }),
  ],
  ['svmFit', 'narrow^2 wide classes', (d) => k.svmFit(d.x, d.y, { classes: d.classes, gamma: 1 })],
  ['svmDecisions', 'tall wide classes', (d, svm) => k.svmClassScores(k.svmDecisions(svm, d.x), d.classes), svmOf],
  ['svmGrid', 'narrow^2 classes', (d) => k.svmGrid(d.x, d.y, d.few, { classes: d.classes, c: [1, 8], gamma: [1] })],
  ['svmRfe', 'narrow^2 wide^2', (d) => k.svmRfe(d.x, d.y, { classes: d.classes, keep: 10 })],
  ['shapleyValues', 'narrow', (d) => k.shapleyValues({ vectors: d.few, coefficients: d.fewY, gamma: 1 }, d.x, d.first)],
  ['cartFit', 'tall wide classes', (d) => k.cartPredict(k.cartFit(d.x, d.y, { classes: d.classes }), d.x)],
  [
    'forestFit',
    'tall wide classes',
    (d) => k.forestPredict(k.forestFit(d.x, d.y, { classes: d.classes, trees: 10 }), d.x),
  ],
  ['boostFit', 'tall wide classes', (d) => k.boostPredict(k.boostFit(d.x, d.y, { classes: d.classes, trees: 5 }), d.x)],
  ['networkFit', 'tall wide classes', (d) => k.networkPredict(k.networkFit(layersOf(d), d.x, d.y, { epochs: 3 }), d.x)],
];

const PHOTO_CALLS = [
  ...[k.segment, k.halve, k.photoFeatures, k.redRatioAndCircularity].map((call) => [call.name, call]),
  ['turn', (photo) => k.turn(photo, 5)],
  ['square', (photo) => k.square(photo, 224)],
  [
    'slic',
    (photo) => k.slic({ ...photo, data: new Float32Array(photo.rgb), channels: 3 }, { side: 20, compactness: 30 }),
  ],
];

/** V8 compiles hot code for a second or two, so rounds go on until two gain nothing. A long call is timed once. */
const [IDLE_ROUNDS, GAIN, ROUND_MS, LONG_MS] = [2, 0.97, 300, 1000];

/** The mean processor time of a call in ms, in the quickest round. Other programs only ever slow a round down. */
async function cpuOf(work) {
  // As in Python, a result is dropped before the next call.
  const call = () => {
    const result = work();
    return result instanceof Promise ? result.then(() => {}) : undefined;
  };
  let least = Infinity;
  for (let idle = 0; idle < IDLE_ROUNDS && !(least > LONG_MS && least < Infinity); ) {
    const { cpu } = await costOf(call, ROUND_MS);
    idle = cpu < GAIN * least ? 0 : idle + 1;
    least = Math.min(least, cpu);
  }
  return least;
}

export async function timeCall(wanted, shape) {
  const [, onPhoto] = PHOTO_CALLS.find(([name]) => name === wanted) ?? [];
  const photo = onPhoto && disc(shape.rows);
  if (photo) return cpuOf(() => onPhoto(photo));
  const [[, , call, prepare], inputs] = [CALLS.find(([name]) => name === wanted), inputsOf(shape)];
  const prepared = await prepare?.(inputs);
  return cpuOf(() => call(inputs, prepared));
}

/** In a process of its own, since one case's garbage slows the collector for the next. */
function timeApart(name, shape) {
  const script = `console.log(await (await import('${import.meta.url}')).timeCall(...${JSON.stringify([name, shape])}))`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }));
}

let python;

async function ask(request) {
  if (!python) {
    const [program, ...args] = peerCommand('sweep_calls.py');
    const child = spawn(program, args, { env: peerEnvironment, stdio: ['pipe', 'pipe', 'inherit'] });
    python = { input: child.stdin, answers: createInterface(child.stdout)[Symbol.asyncIterator]() };
  }
  python.input.write(`${JSON.stringify(request)}\n`);
  return JSON.parse((await python.answers.next()).value);
}

export const endPeer = () => python?.input.end();

export const callCases = [
  ...CALLS.map(([name, shapes, , prepare]) => ({
    name,
    shapes,
    time: (shape) => timeApart(name, shape),
    timePeer: (shape, limit) =>
      ask({
        name,
        limit,
        ...(name.startsWith('read') ? { paths: [prepare({ shape })].flat() } : { table: table(shape) }),
      }),
  })),
  ...PHOTO_CALLS.map(([name]) => ({
    name,
    shapes: 'photo',
    time: (shape) => timeApart(name, shape),
    timePeer: ({ rows }, limit) => ask({ name, limit, side: Math.round(Math.sqrt(rows)) }),
  })),
];
