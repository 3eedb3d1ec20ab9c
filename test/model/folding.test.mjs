import { expect, test } from 'vitest';
import { inputTable } from '../../dist/data/inputs.js';
import { createDataset, train } from '../../dist/index.js';
import { foldedFor } from '../../dist/model/linear-form.js';
import { collect, expectClose, simulatedSpectra } from '../support/helpers.mjs';

const { axis, values, label, amount } = simulatedSpectra();
const fresh = simulatedSpectra({ rows: 100, seed: 2 }).values;
const savgol = { step: 'savgol', derivative: 1 };

test.each([
  [[{ step: 'snv' }, savgol], { step: 'pls', components: 3 }, label, ['snv']],
  [
    [savgol, { step: 'msc' }, { step: 'standardize' }, { step: 'spearman', threshold: 0.3 }],
    { step: 'ridge' },
    amount,
    ['savgol', 'msc'],
  ],
  [[{ step: 'derivative' }, { step: 'pca', components: 5 }], { step: 'lda' }, label, []],
  [[savgol, { step: 'standardize' }], { step: 'svm', c: 1, gamma: 0.01 }, label, ['savgol', 'standardize']],
])('a large batch gets the answers of single samples: %j', async (steps, estimator, target, left) => {
  const recipe = { branches: [{ input: 'spectrum', steps }], estimator };
  const model = await train(createDataset({ inputs: { spectrum: { axis, values } }, target }), {
    recipe,
    validate: false,
  });
  const stepsFor = async (rows) => {
    const frames = new Map([['spectrum', inputTable(model.inputs[0], Float64Array.from(rows.flat()))]]);
    return (await foldedFor(frames, model.open.content)).nodes.flatMap(({ step }) => step ?? []);
  };
  expect(await stepsFor(fresh)).toEqual(left);
  expect(await stepsFor(fresh.slice(0, 10))).toEqual(steps.map(({ step }) => step));

  const answer = (result) => result.p_low ?? result.prediction;
  const singly = [];
  for (const spectrum of fresh) singly.push(await model.predict({ spectrum }));
  const together = await collect(model.predictStream(createDataset({ inputs: { spectrum: { axis, values: fresh } } })));
  expect(together.map(({ status }) => status)).toEqual(singly.map(({ status }) => status));
  expectClose(together.map(answer), singly.map(answer), 1e-10);
  await model.close();
});
