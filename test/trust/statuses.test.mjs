import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { createDataset, loadModel, readDataset, train } from '../../dist/index.js';
import { planScoring, score, soundFrames } from '../../dist/model/scoring.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { AXIS, meat, writeCube } from '../support/cubes.mjs';
import { cli, csv, ROOT, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const dataset = ({ axis, values, ...columns }, target, more) =>
  createDataset({ inputs: { spectrum: { axis, values } }, target: columns[target], id: columns.id, ...more });
const trained = (data, recipe = 'pls') => train(data, { recipe, validate: false });
const bumped = (row, height = 0.1) => row.map((value, band) => value + (band === 17 ? height : 0));
const statuses = async (model, spectra) =>
  (await model.predict(spectra.map((spectrum) => ({ spectrum })))).map(({ status }) => status);
const [seen, unseen] = [simulatedSpectra({ rows: 60 }), simulatedSpectra({ rows: 300, seed: 2 })];
const [numbers, grades] = await Promise.all(['amount', 'label'].map((target) => trained(dataset(seen, target))));

describe('outliers', () => {
  test('a new peak shows in Q, and too much of a known one in T2', async () => {
    const { values } = simulatedSpectra({ rows: 3, signal: 0.6 });
    const model = await trained(dataset(seen, 'amount'), {
      branches: [{ input: 'spectrum', steps: [] }],
      estimator: { step: 'ridge' },
    });
    const results = await model.predict([bumped(unseen.values[0]), values[0]].map((spectrum) => ({ spectrum })));
    expect(results).toMatchObject(
      ['Q', 'T2'].map((statistic) => ({
        status: 'outlier',
        prediction: expect.any(Number),
        detail: expect.stringMatching(`^"spectrum" is unlike the training samples: its ${statistic} is [\\d.]+ times`),
      })),
    );
  });

  test.each(['pls', 'auto'])('%s on 21 rows flags few good samples and every bad one', async (recipe) => {
    const shares = [];
    for (const seed of range(6)) {
      const model = await trained(dataset(simulatedSpectra({ rows: 21, seed: seed + 10 }), 'amount'), recipe);
      shares.push((await model.evaluate(dataset(unseen, 'amount'))).trust.outlier);
      const bad = unseen.values.slice(0, 20).map((row) => bumped(row, 0.3));
      expect(new Set(await statuses(model, bad))).toEqual(new Set(['outlier']));
    }
    expect(shares.reduce((a, b) => a + b) / shares.length).toBeLessThan(0.02);
  });

  test('the training rows pass, where most components are noise', async () => {
    const wide = simulatedSpectra({ rows: 150, bands: 1000 });
    const model = await trained(dataset(wide, 'label'));
    expect(await statuses(model, wide.values)).not.toContain('outlier');
  });

  test('repeated scans do not tighten the limits', async () => {
    const few = simulatedSpectra({ rows: 21, seed: 3 });
    const rows = range(84).map((row) => row >> 2);
    const spectrum = { axis: few.axis, values: rows.map((row) => few.values[row]) };
    const model = await trained(
      createDataset({ inputs: { spectrum }, target: rows.map((row) => few.amount[row]), group: rows }),
    );
    expect((await model.evaluate(dataset(unseen, 'amount'))).trust.outlier).toBeLessThan(0.03);
  });

  test('a faulty training row is named, and does not blind the check', async () => {
    const model = await trained(dataset({ ...seen, values: seen.values.with(4, bumped(seen.values[4], 2)) }, 'amount'));
    expect(model.notes).toContainEqual(expect.stringMatching(/1 row is far from all others in "spectrum".*: s5$/));
    expect(await statuses(model, [bumped(unseen.values[0]), unseen.values[0]])).toEqual(['outlier', 'ok']);
  });

  test('a rare and very different class is no outlier', async () => {
    const isRare = (row) => row % 20 === 0;
    const withRare = (own) => ({
      ...own,
      values: own.values.map((values, row) => (isRare(row) ? bumped(values, 1) : values)),
      label: own.label.map((name, row) => (isRare(row) ? 'rare' : name)),
    });
    const model = await trained(dataset(withRare(seen), 'label'));
    const rare = withRare(unseen).values.filter((_, row) => isRare(row));
    expect((await statuses(model, rare)).filter((status) => status === 'outlier').length).toBeLessThan(3);
  });

  test('what every member ignores is no outlier', async () => {
    const steps = [{ step: 'crop', ranges: '1000:1100' }, { step: 'snv' }];
    const model = await trained(dataset(seen, 'amount'), {
      branches: [{ input: 'spectrum', steps }],
      estimator: { step: 'ridge' },
    });
    const [row] = unseen.values;
    expect(await statuses(model, [bumped(row), row.map((value) => 1.2 * value + 0.02)])).toEqual(['ok', 'ok']);
  });

  test('the detail names the input, and sensors count in their own units', async () => {
    const random = seeded(1);
    const values = seen.amount.map((amount, row) => [
      1e4 * (amount + normal(random)),
      1e-4 * normal(random),
      7,
      'ab'[row % 2],
    ]);
    const inputs = { spectrum: { axis: seen.axis, values: seen.values }, nose: { values } };
    const branches = [
      { input: 'spectrum', steps: [] },
      { input: 'nose', steps: [{ step: 'one-hot' }, { step: 'standardize' }] },
    ];
    const model = await trained(createDataset({ inputs, target: seen.amount }), {
      branches,
      estimator: { step: 'ridge' },
    });
    const [[spectrum], usual, odd] = [unseen.values, [2e4, 0, 7, 'b'], [2e4, 2e-3, 7, 'a']];
    const samples = [
      { spectrum, nose: usual },
      { spectrum, nose: odd },
      { spectrum: bumped(spectrum), nose: odd },
    ];
    const named = (await model.predict(samples)).map(({ detail }) => detail.match(/"\w+"/g)?.sort());
    expect(named).toEqual([undefined, ['"nose"'], ['"nose"', '"spectrum"']]);
  });

  test('a photo is checked on the features that selection kept, and no others are computed', async () => {
    const design = { animals: 10, bands: 10, photo: { width: 120, height: 90 }, subject: 0.3, seed: 1 };
    const data = await readDataset(await writeSimulatedStudy(path(), 'study', design), { target: 'grade' });
    const steps = [
      { step: 'segment' },
      { step: 'color-texture' },
      { step: 'spearman', threshold: 0.5 },
      { step: 'standardize' },
    ];
    const model = await trained(data, { branches: [{ input: 'photo', steps }], estimator: { step: 'lda' } });
    const { content } = model.open;
    const computed = planScoring(content).nodes[2].state.names;
    expect([computed, computed.length < content.nodes[2].state.names.length]).toEqual([
      content.nodes[3].state.names,
      true,
    ]);
    const photo = data.samples.inputs[1].frame.sources[0];
    const green = await sharp(photo).modulate({ hue: 120 }).jpeg().toBuffer();
    const [usual, odd] = await model.predict([{ photo }, { photo: green }]);
    expect([usual.status === 'outlier', odd.detail]).toEqual([false, expect.stringMatching(/^"photo" is unlike/)]);
  });

  test('a model of pixels checks a cube by its mean', async () => {
    const random = seeded(1);
    const cube = (name, pixel) => writeCube(path(`${name}.hdr`), { samples: 12, lines: 12, axis: AXIS }, pixel);
    const cubes = range(8).map((index) => cube(`c${index}`, () => meat(index % 2, random)));
    const data = createDataset({ inputs: { cube: cubes }, target: range(8).map((index) => 'ab'[index % 2]) });
    const steps = [{ step: 'superpixels', side: 4 }, { step: 'snv' }];
    const model = await train(data, {
      recipe: { branches: [{ input: 'spectrum', steps }], estimator: { step: 'lda' } },
      validate: false,
      pixels: 400,
    });
    const given = [cube('good', () => meat(1, random)), cube('odd', () => bumped(meat(1, random)))];
    expect((await model.predict(given.map((cube) => ({ cube })))).map(({ status }) => status)).toEqual([
      'ok',
      'outlier',
    ]);
  });

  test('a task that does not ask for them does not look', async () => {
    const { frames } = soundFrames(
      dataset({ ...seen, values: seen.values.map((row) => bumped(row)) }, 'amount').samples,
    );
    const [plain, asked] = await Promise.all(
      [false, true].map((outliers) => score({ ...numbers.open, frames, outliers })),
    );
    expect([plain.outliers, asked.outliers.size]).toEqual([undefined, 60]);
  });

  test('a bad row does not move the flags of the others', () => {
    const rows = spectraRows({
      ...seen,
      values: [seen.values[0].with(3, 'x'), seen.values[1], bumped(seen.values[2])],
    });
    const { stdout } = cli(['predict', path('n.sgm', numbers.toBytes()), path('three.csv', csv(rows)), '--json']);
    expect(JSON.parse(stdout).map(({ status }) => status)).toEqual(['error', 'ok', 'outlier']);
  });
});

describe('conformal answers', () => {
  test('a sample between two grades is uncertain, and says between which', async () => {
    const [low, mid] = [unseen.values[1], unseen.values[2]];
    const steps = range(41).map((step) => ({
      spectrum: low.map((value, band) => value + (step / 40) * (mid[band] - value)),
    }));
    const results = await grades.predict(steps);
    const change = results.findIndex(({ prediction }) => prediction === 'mid');
    expect([0, change, 40].map((step) => results[step].status)).toEqual(['ok', 'uncertain', 'ok']);
    expect(results[change].detail).toBe('it could be any of mid, low');
  });

  test('the winners of a search on 24 rows do not flatter their intervals', async () => {
    let held = 0;
    for (const seed of range(8)) {
      const model = await trained(dataset(simulatedSpectra({ rows: 24, seed: seed + 20 }), 'amount'), 'auto');
      held += (await model.evaluate(dataset(unseen, 'amount'))).trust.coverage / 8;
    }
    expect(Math.abs(held - 0.91)).toBeLessThan(0.04);
  });

  test('skipping the estimate changes no answer', async () => {
    const validated = await train(dataset(seen, 'label'), { recipe: 'pls' });
    expect(await validated.predict(dataset(unseen, 'label'))).toEqual(await grades.predict(dataset(unseen, 'label')));
  });

  test('evaluate counts flagged rows, and its shares are those of predict', async () => {
    const mixed = { ...unseen, values: unseen.values.map((row, at) => (at % 10 === 0 ? bumped(row) : row)) };
    const data = dataset(mixed, 'amount');
    const [results, { n, trust }] = await Promise.all([numbers.predict(data), numbers.evaluate(data)]);
    const share = (holds) => results.filter(holds).length / 300;
    const coverage = share(({ lower, upper }, row) => lower <= unseen.amount[row] && unseen.amount[row] <= upper);
    expect([n, trust]).toEqual([300, { coverage, uncertain: 0, outlier: share(({ status }) => status === 'outlier') }]);
    expect(trust.outlier).toBeGreaterThanOrEqual(0.1);
    expect(
      cli([
        'evaluate',
        path('g.sgm', grades.toBytes()),
        path('mixed.csv', csv(spectraRows(mixed))),
        '--target',
        'label',
      ]).stdout,
    ).toMatch(/90% sets of grades held \d+\.\d%; flagged 1\d\.\d% outlier and \d+\.\d% uncertain/);
  });
});

describe('specimens', () => {
  const scanned = ({ axis, values, amount }, seed, change = (scan) => scan) => {
    const [random, rows] = [seeded(seed), range(4 * values.length).map((row) => row >> 2)];
    const scans = rows.map((row, scan) =>
      change(
        values[row].map((value) => value + 0.03 * normal(random)),
        scan,
      ),
    );
    return createDataset({
      inputs: { spectrum: { axis, values: scans } },
      target: rows.map((row) => amount[row]),
      specimen: rows,
    });
  };
  const ready = trained(scanned(seen, 1));

  test('a mean of scans has a narrower interval than one scan, and it covers', async () => {
    const [model, data] = [await ready, scanned(unseen, 2)];
    const [[mean], single] = await Promise.all([model.predict(data), model.predict({ spectrum: unseen.values[0] })]);
    expect(mean.upper - mean.lower).toBeLessThan(0.85 * (single.upper - single.lower));
    const { coverage, outlier } = (await model.evaluate(data)).trust;
    expect([Math.abs(coverage - 0.9) < 0.07, outlier]).toEqual([true, 0]);
  });

  test('one wild scan flags its specimen', async () => {
    const results = await (await ready).predict(
      scanned(seen, 3, (scan, row) => (row === 5 ? bumped(scan, 1.5) : scan)),
    );
    expect(results.filter(({ status }) => status !== 'ok')).toMatchObject([
      { id: '1', status: 'outlier', detail: expect.stringMatching(/^in 1 of 4 scans, "spectrum" is unlike/) },
    ]);
  });
});

test('a saved model with limits, a threshold and a transfer keeps its doubts', async () => {
  const folder = join(ROOT, 'test/fixtures/format-1');
  const model = await loadModel(join(folder, 'carried.sgm'));
  const [, line] = readFileSync(join(folder, 'simulated.csv'), 'utf8').split('\n');
  const fresh = line.split(',').slice(4, 44).map(Number);
  expect(await model.predict([fresh, bumped(fresh)].map((spectrum) => ({ spectrum })))).toMatchObject([
    { status: 'uncertain', detail: 'it could be any of fresh, sub-fresh' },
    { status: 'outlier', detail: expect.stringMatching(/its T2 is 27 times the limit/) },
  ]);
});
