// One side's process for a round: child.mjs PACKAGE MODELS. It answers each request with a result or an error.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { costOf } from '../../dist/bench/clock.js';
import { CALLS, MODELS, trained } from './workloads.mjs';

const WARMING_MS = 15;
const [folder, models] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(join(folder, 'dist', path)));
const modelFile = (name) => join(models, `${name}.sgm`);
let call;

const requests = {
  train: async (name) => (await trained(await load('index.js'), MODELS[name])).save(modelFile(name)),
  async prepare(name) {
    const [library, kernels] = [await load('index.js'), await load('kernels/index.js')];
    const model = (name) => library.loadModel(modelFile(name), { threads: 1 });
    call = await CALLS[name]({ library, kernels, model });
    await costOf(call, WARMING_MS);
  },
  time: (leastMs) => costOf(call, leastMs),
};

process.on('message', async ({ request, argument }) => {
  try {
    process.send({ result: await requests[request](argument) });
  } catch (error) {
    process.send({ error: error.message });
  }
});
process.on('disconnect', () => process.exit());
