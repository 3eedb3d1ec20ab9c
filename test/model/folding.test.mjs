import { expect, test } from 'vitest';
import { inputTable } from '../../dist/data/inputs.js';
import { createDataset, train } from '../../dist/index.js';
import { foldedFor } from '../../dist/model/linear-form.js';
import { inOnePass } from '../../dist/model/one-pass.js';
import { scoreFrames } from '../../dist/model/scoring.js';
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
  [[{ step: 'moving-average' }, { ...savgol, window: 7 }], { step: 'ridge' }, amount, []],
  [[{ ...savgol, window: 45 }], { step: 'lda' }, label, []],
  [[{ step: 'derivative' }, { step: 'pca', components: 5 }], { step: 'lda' }, label, []],
  [[savgol, { step: 'standardize' }], { step: 'svm', c: 1, gamma: 0.01 }, label, ['savgol', 'standardize']],
])('folding keeps the answers, which do not depend on the batch: %j', async (steps, estimator, target, left) => {
  const recipe = { branches: [{ input: 'spectrum', steps }], estimator };
  const model = await train(createDataset({ inputs: { spectrum: { axis, values } }, target }), {
    recipe,
    validate: false,
  });
  const { content } = model.open;
  const frames = new Map([['spectrum', inputTable(model.inputs[0], Float64Array.from(fresh.flat()))]]);
  const folded = await foldedFor(frames, content);
  expect(folded.nodes.flatMap(({ step }) => step ?? [])).toEqual(left);
  const [fast, plain] = [await scoreFrames(folded, frames, true), await scoreFrames(content, frames, true)];
  expectClose(fast.answers, plain.answers, 1e-10);
  expect([...fast.outliers.keys()]).toEqual([...plain.outliers.keys()]);

  const answer = (result) => result.p_low ?? result.prediction;
  const singly = [];
  for (const spectrum of fresh) singly.push(await model.predict({ spectrum }));
  const together = await collect(model.predictStream(createDataset({ inputs: { spectrum: { axis, values: fresh } } })));
  expect(together.map(answer)).toEqual(singly.map(answer));
  await model.close();
});

test.each([
  ['classes', label],
  ['numbers', amount],
])('one pass gives the answers and outliers of the steps, for %s', async (_, target) => {
  const data = createDataset({ inputs: { spectrum: { axis, values } }, target });
  const model = await train(data, { recipe: 'pls', validate: false });
  const rows = simulatedSpectra({ rows: 1000, seed: 3 }).values.with(999, fresh[0].with(20, 3));
  const framesOf = (rows) => new Map([['spectrum', inputTable(model.inputs[0], Float64Array.from(rows.flat()))]]);
  const scorer = await foldedFor(framesOf(rows), model.open.content);
  const scored = inOnePass(scorer, framesOf(rows));
  expect(scored).toEqual(await scoreFrames(scorer, framesOf(rows), true));
  expect(scored.outliers.has(999)).toBe(true);
  expect(inOnePass(scorer, framesOf([rows[0], axis.map(() => 1)]))).toBeUndefined();
  await model.close();
});
