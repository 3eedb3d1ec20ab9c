import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createDataset, inspect, loadModel, train } from '../../dist/index.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { writeCube } from '../support/cubes.mjs';
import { cli, csv, expectClose, expectError, scratch } from '../support/helpers.mjs';

const path = scratch();
const AXIS = range(80).map((band) => 1000 + 5 * band);

/** Each sample is the depths of its peaks. The second is the target, and the third overlaps it. */
function samples(count, seed) {
  const random = seeded(seed);
  return range(count).map((index) => ({
    id: `s${seed}-${index}`,
    depths: range(8).map(() => 0.3 + 0.05 * normal(random)),
  }));
}

/** A simulated instrument. */
function instrument({ axis = AXIS, unit = 'nm', shift = 0, gain = 1, baseline = 0 } = {}) {
  const random = seeded(7);
  const centres = [1040, 1110, 1125, 1180, 1230, 1270, 1310, 1350];
  const scan = ({ depths }) =>
    axis.map((band) => {
      const at = (unit === 'nm' ? band : 1e7 / band) + shift;
      const peaks = sum(depths.map((depth, peak) => depth * Math.exp(-(((at - centres[peak]) / 22) ** 2))));
      return gain * (0.2 + peaks + baseline * Math.sin(at / 30) + 0.0005 * normal(random));
    });
  const amount = ({ depths }) => 100 * depths[1];
  const data = (some, target = amount) =>
    createDataset({
      inputs: { spectrum: { axis, unit, values: some.map(scan) } },
      id: some.map(({ id }) => id),
      target: some.map(target),
    });
  const table = (name, some) =>
    path(name, csv([['id', ...axis], ...some.map((sample) => [sample.id, ...scan(sample)])]));
  return { axis, scan, data, table };
}

const [training, standards, unseen] = [samples(60, 1), samples(15, 2), samples(200, 3)];
const first = instrument();
const RIDGE = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'ridge' } };
const model = await train(first.data(training), { recipe: RIDGE });
const carry = (second, options, own = model) =>
  own.transfer({ from: first.data(standards), to: second.data(standards), ...options });
const wavenumbers = range(150).map((band) => 10_100 - 20 * band);

describe.each([
  ['a baseline', { baseline: 0.05 }, 'offset'],
  ['percent for fractions', { gain: 100, baseline: 0.02 }, 'slope-bias'],
  ['a shift in wavelength', { shift: 4, gain: 0.9 }, 'pds'],
  ['a finer axis', { axis: range(210).map((band) => 991 + 2 * band), baseline: 0.05 }, 'offset'],
  ['descending wavenumbers', { axis: wavenumbers, unit: 'cm-1', shift: 4 }, 'pds'],
])('an instrument with %s', (_, differences, method) => {
  const second = instrument(differences);
  const ready = carry(second);

  test(`is corrected by ${method}, with intervals and limits that hold`, async () => {
    const carried = await ready;
    const [{ error, uncorrected, ...record }] = carried.transfers;
    expect(record).toMatchObject({ input: 'spectrum', method, standards: 15 });
    expect(error).toBeLessThan(uncorrected / 5);
    const { rmse, trust } = await carried.evaluate(second.data(unseen));
    expect(rmse).toBeLessThan(0.15);
    expect(trust.coverage).toBeGreaterThan(0.85);
    expect(trust.outlier).toBeLessThan(0.03);
  });

  test('gives bare arrays in its own order, and its outliers are still found', async () => {
    const [carried, spectrum] = [await loadModel((await ready).toBytes()), second.scan(unseen[0])];
    const odd = spectrum.map((value, band) => value * (band > 40 && band < 46 ? 1.3 : 1));
    const [usual, flagged] = await carried.predict([{ spectrum }, { spectrum: odd }]);
    expect([usual.prediction, usual.status, flagged.status]).toEqual([
      expect.closeTo(100 * unseen[0].depths[1], 0),
      'ok',
      'outlier',
    ]);
  });

  test('is explained as the first one is', async () => {
    const [carried, sample] = [await ready, { spectrum: second.scan(unseen[0]) }];
    const [[own], [theirs]] = [
      (await carried.explain(sample)).samples,
      (await model.explain({ spectrum: first.scan(unseen[0]) })).samples,
    ];
    expect([own.score, own.base]).toEqual([expect.closeTo((await carried.predict(sample)).prediction, 8), theirs.base]);
    expect(Object.keys(own.contributions)).toEqual(Object.keys(theirs.contributions));
    expectClose(Object.values(own.contributions), Object.values(theirs.contributions), 0.2);
  });

  test('has its cubes mapped', async () => {
    const [layout, fields] = [
      { samples: 4, lines: 3, axis: second.axis },
      { 'wavelength units': differences.unit ? 'Wavenumber' : 'nm' },
    ];
    const pixels = unseen.slice(0, 12).map(second.scan);
    const cube = writeCube(
      path(`${method}-${second.axis.length}.hdr`),
      { ...layout, fields },
      (x, y) => pixels[4 * y + x],
    );
    const carried = await ready;
    const predicted = await carried.predict(pixels.map((spectrum) => ({ spectrum })));
    expectClose(
      (await carried.map(cube, { background: 'none' })).values,
      predicted.map(({ prediction }) => prediction),
      1e-3,
    );
  });
});

const second = instrument({ baseline: 0.05 });

test('grades are carried too, through a blend', async () => {
  const grade = ({ depths }) => (depths[1] > 0.3 ? 'high' : 'low');
  const [own, shifted] = [
    await train(first.data(training, grade), { validate: false }),
    instrument({ shift: 5, baseline: 0.05 }),
  ];
  const carried = await carry(shifted, {}, own);
  const [before, raw, after] = await Promise.all([
    own.evaluate(first.data(unseen, grade)),
    own.evaluate(shifted.data(unseen, grade)),
    carried.evaluate(shifted.data(unseen, grade)),
  ]);
  expect([raw.trust.outlier, raw.accuracy < before.accuracy - 0.1]).toEqual([1, true]);
  expect(after.accuracy).toBeGreaterThan(before.accuracy - 0.03);
  expect(after.trust.coverage).toBeGreaterThan(0.85);
});

test('a carried model is carried on, from the instrument that it now takes', async () => {
  const third = instrument({ axis: wavenumbers, unit: 'cm-1', gain: 2 });
  const once = await carry(second);
  const twice = await once.transfer({ from: second.data(standards), to: third.data(standards) });
  expect((await twice.evaluate(third.data(unseen))).rmse).toBeLessThan(0.15);
  expect(twice.validation.scheme.match(/only on the instrument that it was trained on/g)).toHaveLength(1);
  expect((await twice.explain({ spectrum: third.scan(unseen[0]) })).bands[0].unit).toBe('nm');
  const { notes } = await inspect(path('twice.sgm', twice.toBytes()));
  expect(notes.join('\n')).toMatch(/cm-1.*carried .* by an offset.*carried .* by slope and bias/s);
  await expectError(() => carry(third, {}, once), 'INVALID_INPUT', /instrument that it now takes/);
});

test('one of several inputs is carried from standards that have only it', async () => {
  const inputs = (own, some) => ({
    nir: { axis: AXIS, values: some.map(own.scan) },
    vis: { axis: range(4).map((band) => 400 + 50 * band), values: some.map(({ depths }) => depths.slice(4)) },
  });
  const data = (own, some) =>
    createDataset({ inputs: inputs(own, some), target: some.map(({ depths }) => 100 * (depths[1] + depths[6])) });
  const branches = ['vis', 'nir'].map((input) => ({ input, steps: [] }));
  const fused = await train(data(first, training), { recipe: { ...RIDGE, branches }, validate: false });
  await expectError(() => carry(second, {}, fused), 'INVALID_OPTION', /--input must name one of .*nir, vis/);
  expect((await (await carry(second, { input: 'nir' }, fused)).evaluate(data(second, unseen))).rmse).toBeLessThan(0.15);
});

describe('standards', () => {
  test('are paired by id in any order, with repeated scans, and lone ones are named', async () => {
    const to = second.data([...standards.slice(2).toReversed(), standards[5], unseen[0]]);
    const carried = await carry(second, { to, method: 'slope-bias' });
    expect(carried.transfers[0]).toMatchObject({ standards: 13, method: 'slope-bias', error: expect.closeTo(0, 0) });
    expect(carried.notes).toEqual([
      'left out 2 ids found only in "from": s2-0, s2-1',
      'left out 1 id found only in "to": s3-0',
    ]);
  });

  const withDepth = (depth) => ({ ...standards[4], depths: standards[4].depths.with(1, depth) });

  test.each([
    ['another sample', (scans) => scans.with(4, second.scan(withDepth(0.6))), [4]],
    ['in percent', (scans) => scans.with(4, instrument({ gain: 100, baseline: 0.05 }).scan(standards[4])), [4]],
    ['all zeros', (scans) => scans.with(4, new Array(AXIS.length).fill(0)), [4]],
    ['swapped with another', (scans) => scans.with(4, scans[9]).with(9, scans[4]), [4, 9]],
  ])('one that is %s is left out, and changes nothing', async (_, spoil, bad) => {
    const [from, scans] = [first.data(standards), spoil(standards.map(second.scan))];
    const carriedBy = (rows) => {
      const inputs = { spectrum: { axis: AXIS, values: rows.map((row) => scans[row]) } };
      return model.transfer({ from, to: createDataset({ inputs, id: rows.map((row) => standards[row].id) }) });
    };
    const [all, sound] = [await carriedBy(range(15)), await carriedBy(range(15).filter((row) => !bad.includes(row)))];
    expect(all.notes).toEqual([
      expect.stringContaining(`than the others: ${bad.map((row) => `s2-${row}`).join(', ')};`),
    ]);
    expect(all.toBytes().equals(sound.toBytes())).toBe(true);
  });

  test('one that is unusual on both instruments is kept', async () => {
    const some = standards.with(4, withDepth(3));
    const carried = await model.transfer({ from: first.data(some), to: instrument({ shift: 4 }).data(some) });
    expect(carried.transfers[0].standards).toBe(15);
  });

  test('many scans of one do not make the others look wrong', async () => {
    const carried = await carry(second, {
      to: second.data([...standards.slice(0, 6), ...range(9).map(() => standards[0])]),
    });
    expect(carried.transfers[0].standards).toBe(6);
  });

  test('a few of another kind are kept, though the rest are nearly alike and one instrument is noisier', async () => {
    const random = seeded(5);
    const some = standards.map((own, row) => (row < 2 ? own : { ...own, depths: standards[2].depths }));
    const values = some.map((own) => second.scan(own).map((value) => value + 0.001 * normal(random)));
    const to = createDataset({ inputs: { spectrum: { axis: AXIS, values } }, id: some.map(({ id }) => id) });
    expect((await model.transfer({ from: first.data(some), to })).transfers[0].standards).toBe(15);
  });

  test('whose ids are all one row off get a caution', async () => {
    const to = second.data(standards.map((own, row) => ({ ...own, id: standards.at(row - 1).id })));
    expect((await carry(second, { to })).notes).toEqual([expect.stringMatching(/check that each id is one sample/)]);
  });

  test('one that differs only in its answer is named, and widens the intervals', async () => {
    const carried = await carry(second, {
      to: second.data(standards.with(4, withDepth(standards[4].depths[1] + 0.04))),
    });
    expect(carried.notes).toEqual([expect.stringMatching(/standard s2-4 agrees far less/)]);
    expect(carried.open.content.margin).toBeGreaterThan(10 * model.open.content.margin);
  });

  test('three are enough for an offset, with a caution', async () => {
    const carried = await carry(second, { to: second.data(standards.slice(0, 3)) });
    expect(carried.notes.at(-1)).toMatch(/3 standards give a rough correction/);
    expect((await carried.evaluate(second.data(unseen))).rmse).toBeLessThan(0.15);
  });

  test.each([
    [{ to: second.data(standards.slice(0, 2)) }, 'TOO_FEW_ROWS', /at least 3 samples .* there are 2/],
    [{ to: second.data(standards.slice(0, 4)), method: 'pds' }, 'TOO_FEW_ROWS', /PDS needs at least 5/],
    [{ to: second.data(unseen) }, 'UNMATCHED_ID', /no id in common/],
    [{ to: second.data(unseen), join: 'row' }, 'UNMATCHED_ID', /15 rows .* 200/],
    [{ from: second.data(standards), to: first.data(standards) }, 'INVALID_INPUT', /swapped/],
    [{ to: instrument({ axis: AXIS.slice(10) }).data(standards) }, 'AXIS_MISMATCH', /^"to": .*do not reach 1000/],
    [{ to: instrument({ gain: -1 }).data(standards) }, 'BAD_SPECTRUM', /troughs where "from" has peaks/],
    [{ to: 5 }, 'INVALID_OPTION', /a Dataset, or the path/],
  ])('that cannot serve are refused (%#)', (options, code, message) =>
    expectError(() => carry(second, options), code, message),
  );
});

describe('the command', () => {
  const [file, from, to] = [
    path('first.sgm', model.toBytes()),
    first.table('from.csv', standards),
    second.table('to.csv', standards),
  ];

  test('writes a model, and says what it tried', async () => {
    const args = ['transfer', file, '--from', from, '--to', to, '--out', path('second.sgm')];
    expect(cli(args)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/no correction.*PDS.*chose an offset/s),
    });
    const record = JSON.parse(cli([...args, '--json', '--threads', '1']).stdout);
    const carried = await loadModel(path('second.sgm'));
    expect(carried.transfers).toEqual([record]);
    expect((await carried.evaluate(second.data(unseen), { report: path('page.html') })).rmse).toBeLessThan(0.15);
  });

  test('pairs rows without ids only when told to, and gives numbered columns their axis', async () => {
    const fine = instrument({ axis: range(201).map((band) => 1000 + 2 * band), baseline: 0.05 });
    const bare = path('bare.csv', csv([range(201), ...standards.map(fine.scan)]));
    const args = ['transfer', file, '--from', from, '--to', bare, '--out', path('bare.sgm')];
    expect(cli(args)).toMatchObject({ status: 1, stderr: expect.stringMatching(/bare.csv has no ids/) });
    expect(existsSync(path('bare.sgm'))).toBe(false);
    expect(cli([...args, '--join', 'row', '--axis', '1000:1400']).status).toBe(0);
    const results = JSON.parse(cli(['predict', path('bare.sgm'), bare, '--json']).stdout);
    expectClose(
      results.map(({ prediction }) => prediction),
      standards.map(({ depths }) => 100 * depths[1]),
      0.02,
    );
  });

  test('never overwrites the model that it reads', () =>
    expect(cli(['transfer', file, '--from', from, '--to', to, '--out', file]).status).toBe(2));
});
