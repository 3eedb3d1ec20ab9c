import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { classColor, MASKED } from '../../dist/cube/colors.js';
import { readCubeHeader } from '../../dist/data/cube/header.js';
import { readLabels } from '../../dist/data/cube/labels.js';
import { compare, createDataset, loadModel, readDataset, train } from '../../dist/index.js';
import { linearFormOf } from '../../dist/model/linear-form.js';
import { native } from '../../dist/native/addon.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { AXIS, meat, writeCube, writeLabels, writeScan } from '../support/cubes.mjs';
import { cli, csv, expectClose, expectError, fixture, patterned, SAMPLES, scratch } from '../support/helpers.mjs';
import { context, run, table } from '../support/steps.mjs';

const path = scratch();

/** Three meats in upright stripes on a belt, over two strips. */
const LINES = 190;
const classAt = (x, y) => (x < 5 || x >= 35 || y < 4 || y >= LINES - 6 ? 0 : x < 11 ? 1 : x < 20 ? 2 : 3);
const amountAt = (x, y) => (classAt(x, y) === 0 ? undefined : classAt(x, y) - 1);
const truth = Uint8Array.from(range(40 * LINES), (at) => classAt(at % 40, Math.floor(at / 40)));
const [seen, { cube: unseen, ...references }] = [1, 2].map((seed) =>
  writeScan(path, `scan${seed}`, { lines: LINES, seed }, amountAt),
);
const labels = await writeLabels(path('labels.png'), 40, LINES, classAt);
const painted = (name, { cube, white, dark }) =>
  path(
    name,
    csv([
      ['cube', 'white', 'dark', 'kind'],
      [cube, white, dark, 'labels.png'],
    ]),
  );
const agreement = (values) => truth.filter((label, at) => label === values[at]).length / truth.length;

test('from a raw scan and a painted image to a map, through the CLI', async () => {
  const model = path('painted.sgm');
  const options = [
    '--target',
    'kind',
    '--classes',
    'lamb,<b>&pork,beef',
    '--recipe',
    'superpixel-svm',
    '--pixels',
    '600',
    '--folds',
    '3',
  ];
  const { validation } = JSON.parse(
    cli(['train', painted('seen.csv', seen), ...options, '--out', model, '--json']).stdout,
  );
  expect(validation).toMatchObject({
    scheme: expect.stringMatching(/spatial blocks/),
    classes: ['<b>&pork', 'beef', 'lamb'],
  });
  const judged = JSON.parse(
    cli(['evaluate', model, painted('unseen.csv', { cube: unseen, ...references }), '--json']).stdout,
  );
  expect([judged.n, judged.accuracy > 0.98]).toEqual([30 * (LINES - 10), true]);

  // The picture is named like the cube, whose header must survive.
  const [before, out] = [readFileSync(unseen), unseen.replace('.hdr', '.png')];
  const map = JSON.parse(
    cli(['map', model, unseen, '--white', references.white, '--dark', references.dark, '--out', out, '--json']).stdout,
  );
  expect(readFileSync(unseen)).toEqual(before);
  expectClose([map.shares.lamb, map.shares.beef, map.masked.background], [0.2, 0.5, 40 * LINES - judged.n], 0.01);
  expect(agreement(readFileSync(map.files.raster))).toBeGreaterThan(0.98);
  expect((await readLabels(map.files.header, readCubeHeader(unseen))).names).toEqual(['lamb', '<b>&pork', 'beef']);
  const { data, info } = await sharp(out).raw().toBuffer({ resolveWithObject: true });
  const colorAt = (x, y) => [...data.subarray(9 * (y * info.width + x)).subarray(0, 3)];
  expect([colorAt(1, 1), colorAt(8, 90), info.width > 3 * 40 + 100]).toEqual([MASKED, classColor(2), true]);
  const legend = { left: 3 * 40, top: 0, width: info.width - 3 * 40, height: 100 };
  const greys = await sharp(out).extract(legend).greyscale().raw().toBuffer();
  const [ink, paper] = [(grey) => grey < 30, (grey) => grey === 255].map(
    (is) => greys.filter(is).length / greys.length,
  );
  expect([ink > 0.005, paper > 0.7]).toEqual([true, true]);
  expect(cli(['map', model, unseen, '--out', out]).stderr).toMatch(/needs its white reference/);
});

test.each(['pixel-svm', 'superpixel-svm', 'pls'])(
  '%s maps the same at any thread count, and answers for a whole cube',
  async (recipe) => {
    const data = createDataset({
      inputs: { cube: [{ path: seen.cube, white: seen.white, dark: seen.dark }] },
      target: [labels],
    });
    const bytes = (await train(data, { recipe, pixels: 400, validate: false })).toBytes();
    const [one, two] = await Promise.all([1, 2].map((threads) => loadModel(bytes, { threads })));
    const map = await one.map(unseen, references);
    expect(await two.map(unseen, references)).toEqual(map);
    expect(agreement(map.values)).toBeGreaterThan(0.97);
    const answer = await one.predict({ cube: unseen, ...references });
    expectClose([answer.p_1, answer.p_2, answer.p_3], [0.2, 0.3, 0.5], 0.05);
  },
);

test('a model of point spectra on another grid maps a number, and refuses raw counts', async () => {
  const random = seeded(3);
  const target = range(60).map((row) => row / 29.5);
  const between = (spectrum) => spectrum.slice(1).map((value, band) => (value + spectrum[band]) / 2);
  const spectrum = { axis: between(AXIS), values: target.map((amount) => between(meat(amount, random))) };
  const model = await train(createDataset({ inputs: { spectrum }, target }), { recipe: 'pls', validate: false });
  const { files, mean } = await model.map(unseen, { ...references, out: path('heat.png') });
  const values = new Float32Array(new Uint8Array(readFileSync(files.raster)).buffer);
  expect(Array.from(values, Number.isNaN)).toEqual(Array.from(truth, (label) => label === 0));
  const means = [1, 2, 3]
    .map((label) => values.filter((_, at) => truth[at] === label))
    .map((own) => sum(own) / own.length);
  expectClose([...means, mean], [0, 1, 2, 1.3], 0.12);
  await expectError(() => model.map(unseen), 'BAD_CUBE', /another scale.*--white/);
});

describe('a class for each cube', () => {
  const rows = range(12).map((row) => {
    const { cube } = writeScan(path, `piece${row}`, { lines: 16, seed: row }, (x, y) =>
      x > 8 && x < 30 && y > 2 && y < 13 ? row % 2 : undefined,
    );
    return [cube, ['lamb', 'beef'][row % 2], ['fresh', 'frozen'][Math.floor(row / 6)]];
  });
  const pieces = (count) => path(`pieces${count}.csv`, csv([['Cube', 'kind', 'state'], ...rows.slice(0, count)]));
  const options = { target: 'kind', ...references };

  test.each(['auto', 'superpixel-svm'])('%s is validated cube by cube, and scores tables and files', async (recipe) => {
    const model = await train(await readDataset(pieces(12), { ...options, condition: 'state' }), {
      recipe,
      pixels: 400,
      folds: 3,
    });
    expect(model.validation).toMatchObject({ n: 12, accuracy: 1 });
    expect(await model.evaluate(pieces(12), references)).toMatchObject({ n: 12, accuracy: 1 });
    const { value } = await model.predictFiles([rows[1][0], path('absent.hdr')], references).next();
    expect(value).toMatchObject([
      { prediction: 'beef' },
      { status: 'error', detail: expect.stringMatching(/absent.hdr/) },
    ]);
  });

  test('with one cube to a class, there is no estimate, and a note says why', async () => {
    const model = await train(await readDataset(pieces(2), options), { recipe: 'pixel-svm', folds: 2 });
    expect([model.validation, model.notes.join()]).toEqual([null, expect.stringContaining('not validated')]);
    await expectError(
      () =>
        model.predict({
          spectrum: meat(1, seeded(1)).map((value) => 2000 * value),
          white: AXIS.map(() => 2000),
          dark: AXIS.map(() => 0),
        }),
      'MISSING_INPUT',
      /needs a cube/,
    );
  });

  test("the red-meat study compares the paper's features in both forms", async () => {
    const { results, failed } = await compare(await readDataset(pieces(6), options), {
      study: 'red-meat',
      pixels: 200,
      folds: 3,
    });
    expect([results.length, failed]).toEqual([10, []]);
    expect(results.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['raw, by pixel', 'snv + texture, by superpixel']),
    );
  });
});

test('labels that have nothing to do with the spectra score at chance, though neighbours are alike', async () => {
  const random = seeded(5);
  // Each tile has its own spectrum and a random class.
  const tiles = range(196).map(() => ({ label: 1 + Number(random() < 0.5), spectrum: meat(0, random, 0.03) }));
  const tileAt = (x, y) => tiles[14 * Math.floor(y / 5) + Math.floor(x / 5)];
  const cube = writeCube(path('tiles.hdr'), { samples: 70, lines: 70, axis: AXIS }, (x, y) =>
    tileAt(x, y).spectrum.map((value) => value + 0.002 * normal(random)),
  );
  const target = [await writeLabels(path('tiles.png'), 70, 70, (x, y) => tileAt(x, y).label)];
  const recipe = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'knn', k: 1 } };
  const { validation } = await train(createDataset({ inputs: { cube: [cube] }, target }), { recipe, pixels: 2000 });
  expect(validation.accuracy).toBeLessThan(0.7);
});

describe('cubes of animals whose labels mean nothing', () => {
  const random = seeded(8);
  const recipe = {
    branches: [{ input: 'spectrum', steps: [{ step: 'superpixels' }] }],
    estimator: { step: 'knn', k: 1 },
  };
  const scans = range(12).flatMap((animal) => {
    const own = meat(0, random, 0.03);
    return range(2).map((scan) =>
      writeCube(path(`animal${animal}-${scan}.hdr`), { samples: 12, lines: 12, axis: AXIS }, () =>
        own.map((value) => value + 0.004 * normal(random)),
      ),
    );
  });
  const trained = (cube, target, id) => train(createDataset({ inputs: { cube }, target, id }), { recipe, pixels: 600 });
  const single = scans.filter((_, place) => place % 2 === 0);

  test('repeated scans stay in one fold without --group', async () => {
    const id = scans.map((_, place) => `animal ${place >> 1}`);
    const { validation } = await trained(
      scans,
      scans.map((_, place) => 'ab'[(place >> 1) % 2]),
      id,
    );
    expect(validation.scheme).toContain('keeping 12 groups of cubes whole');
    expect(validation.accuracy).toBeLessThan(0.8);
  });

  test('a rare class does not split cubes', async () => {
    const { validation } = await trained(
      single,
      single.map((_, place) => (place < 2 ? 'rare' : 'usual')),
    );
    expect(validation.scheme).toContain('cubes whole');
  });
});

test('one small painted patch to a class is enough', async () => {
  const cube = writeScan(path, 'dabs', { samples: 120, lines: 120 }, (x) => Number(x >= 60));
  const dabAt = (x, y) => (y < 4 || y >= 14 ? 0 : x >= 4 && x < 14 ? 1 : x >= 70 && x < 80 ? 2 : 0);
  const target = [await writeLabels(path('dabs.png'), 120, 120, dabAt)];
  const data = createDataset({ inputs: { cube: [{ path: cube.cube, white: cube.white, dark: cube.dark }] }, target });
  expect((await train(data, { recipe: 'pls' })).validation.accuracy).toBeGreaterThan(0.95);
});

test.each([5, 16, 27])('a linear classifier of %d bands maps each pixel as it predicts it', async (bands) => {
  const [random, axis] = [seeded(bands), range(bands).map((band) => 500 + 10 * band)];
  const spectrum = (kind) => axis.map((_, band) => 0.4 + 0.05 * Math.sin(band * (kind + 1)) + 0.03 * normal(random));
  const kinds = range(21 * 9).map((pixel) => pixel % 5);
  const pixels = kinds.map(spectrum);
  const data = createDataset({
    inputs: { spectrum: { axis, values: pixels } },
    target: kinds.map((kind) => `k${kind}`),
  });
  const recipe = { branches: [{ input: 'spectrum', steps: [{ step: 'snv' }] }], estimator: { step: 'lda' } };
  const model = await train(data, { recipe, validate: false });
  const cube = writeCube(path('kinds.hdr'), { samples: 21, lines: 9, axis }, (x, y) => pixels[21 * y + x]);
  const { values, codes, shares } = await model.map(cube, { background: 'none' });
  const predicted = (await model.predict(pixels.map((spectrum) => ({ spectrum })))).map(({ prediction }) => prediction);
  expect([...values]).toEqual(predicted.map((label) => codes[label]));
  expect(shares.k3).toBe(predicted.filter((label) => label === 'k3').length / pixels.length);
});

test('a strip with too many scores to hold is mapped in parts', async () => {
  const [random, axis, samples, lines] = [seeded(4), [500, 600, 700], 300, 100];
  const spectrum = (kind) => [0.2 + 0.1 * (kind % 7), 0.2 + 0.1 * Math.floor(kind / 7), 0.5];
  const kinds = range(49 * 4).map((row) => row % 49);
  const values = kinds.map((kind) => spectrum(kind).map((value) => value + 0.002 * normal(random)));
  const data = createDataset({ inputs: { spectrum: { axis, values } }, target: kinds.map((kind) => `k${kind}`) });
  const recipe = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'lda' } };
  const model = await train(data, { recipe, validate: false });
  const kindAt = (x, y) => (x + 3 * y) % 49;
  const cube = writeCube(path('many.hdr'), { samples, lines, axis }, (x, y) => spectrum(kindAt(x, y)));
  const map = await model.map(cube, { background: 'none' });
  const expected = range(samples * lines).map((at) => map.codes[`k${kindAt(at % samples, Math.floor(at / samples))}`]);
  expect([map.scored, [...map.values]]).toEqual([samples * lines, expected]);
});

test.each([
  [[{ step: 'snv' }, { step: 'savgol', derivative: 1 }, { step: 'standardize' }], { step: 'pls', components: 3 }],
  [
    [
      { step: 'crop', ranges: '560:900' },
      { step: 'pca', components: 4 },
    ],
    { step: 'ridge', shrinkage: 0.01 },
  ],
])('a linear model maps each pixel as it predicts it: %j', async (steps, estimator) => {
  const random = seeded(3);
  const amounts = range(40).map(() => 2 * random());
  const data = createDataset({
    inputs: { spectrum: { axis: AXIS, values: amounts.map((amount) => meat(amount, random)) } },
    target: amounts,
  });
  const model = await train(data, { recipe: { branches: [{ input: 'spectrum', steps }], estimator }, validate: false });
  const pixels = range(37 * 7).map(() => meat(2 * random(), random));
  const predictions = await model.predict(pixels.map((spectrum) => ({ spectrum })));
  expect(await linearFormOf(model.open.content, model.inputs[0])).toBeDefined();
  // Each interleave has its own loops. Raw counts come with references that differ from column to column.
  const counts = (x, reflectances) => reflectances.map((value, band) => 100 + x + value * (2000 + 9 * x + 5 * band));
  const [gap, clipped] = [40, 222];
  for (const interleave of ['bil', 'bsq', 'bip']) {
    const write = (name, lines, at, fields) =>
      writeCube(path(`${name}.hdr`), { samples: 37, lines, axis: AXIS, interleave, fields }, at);
    const [white, dark] = [1, 0].map((level) =>
      write(`level${level}`, 2, (x) =>
        counts(
          x,
          AXIS.map(() => level),
        ),
      ),
    );
    const raw = (x, y) =>
      counts(x, pixels[37 * y + x]).map(
        (count, band) => ({ [gap]: -1, [clipped]: 1e6 })[band === 3 && 37 * y + x] ?? count,
      );
    const cubes = [
      [write('finished', 7, (x, y) => pixels[37 * y + x]), {}, []],
      [write('raw', 7, raw, { 'data ignore value': -1 }), { white, dark }, [gap, clipped]],
    ];
    for (const [cube, options, masked] of cubes) {
      const values = [...(await model.map(cube, options)).values];
      expect(range(values.length).filter((pixel) => Number.isNaN(values[pixel]))).toEqual(masked);
      const isScored = (_, pixel) => !masked.includes(pixel);
      expectClose(
        values.filter(isScored),
        predictions.filter(isScored).map(({ prediction }) => prediction),
        1e-4,
      );
    }
  }
});

test('texture tells apart two meats with the same spectra', async () => {
  const random = seeded(6);
  const [labelAt, layout] = [(x) => 1 + Number(x >= 30), { samples: 60, lines: 60, axis: AXIS }];
  const write = (name) =>
    writeCube(path(name), layout, (x) => {
      const gain = 1 + (labelAt(x) === 1 ? 0.01 : 0.1) * normal(random);
      return meat(1, random).map((value) => gain * value);
    });
  const target = [await writeLabels(path('grain.png'), 60, 60, labelAt)];
  const model = await train(createDataset({ inputs: { cube: [write('grain1.hdr')] }, target }), {
    recipe: 'superpixel-svm',
    pixels: 1000,
    validate: false,
  });
  expect(
    (await model.evaluate(createDataset({ inputs: { cube: [write('grain2.hdr')] }, target }))).accuracy,
  ).toBeGreaterThan(0.9);
});

test("a superpixel's texture is scikit-image's, in a masked window", () => {
  const [levels, side] = [patterned(26 * 26, 7).map((value) => Math.round(128 + 20 * value)), 26];
  const { layout } = readCubeHeader(
    writeCube(path('patch.hdr'), { samples: side, lines: side, axis: [1] }, (x, y) => [levels[y * side + x]]),
  );
  const inside = Uint32Array.from(levels, (_, at) => Math.hypot((at % side) - 12.5, Math.floor(at / side) - 12.5) < 12);
  const scan = {
    layout,
    places: Uint32Array.of(0),
    darks: Float32Array.of(0),
    gains: Float32Array.of(1),
    ceiling: -1,
    darkest: 0,
    brightest: 999,
    glare: 999,
  };
  const textures = native.cubeTextures(
    scan,
    Uint32Array.from(range(side)),
    inside,
    1,
    new Float32Array(side * side).fill(128),
    Uint32Array.of(0),
  );
  expectClose(textures, fixture('patch').statistics, 1e-6);
});

test('forest RFE recovers planted bands, and with conditions those of each', async () => {
  const random = seeded(7);
  const [target, conditions] = [range(300).map((row) => row % 2), range(300).map((row) => Number(row >= 260))];
  const input = table(
    target.map((label, row) =>
      range(40).map(
        (band) =>
          normal(random) +
          3 *
            label *
            [
              [5, 20],
              [11, 33],
            ][conditions[row]].includes(band),
      ),
    ),
  );
  const selected = async (more) =>
    (await run({ step: 'forest-rfe', keep: 2 }, input, { ...context(target, ['a', 'b']), ...more })).names;
  expect([await selected(), await selected({ conditions })]).toEqual([
    ['5', '20'],
    ['5', '11', '20', '33'],
  ]);
});

test.skipIf(!SAMPLES)('superpixel-svm reaches 90% on Indian Pines, from one colour of a checkerboard', async () => {
  const folder = join(SAMPLES, 'data/indian-pines');
  const all = await sharp(join(folder, 'labels.png')).toColourspace('b-w').raw().toBuffer();
  const half = async (colour) => {
    const labelAt = (x, y) => ((Math.floor(x / 15) + Math.floor(y / 15)) % 2 === colour ? all[145 * y + x] : 0);
    return createDataset({
      inputs: { cube: [join(folder, 'indian_pines.hdr')] },
      target: [await writeLabels(path(`pines${colour}.png`), 145, 145, labelAt)],
    });
  };
  const model = await train(await half(0), { recipe: 'superpixel-svm', validate: false });
  expect((await model.evaluate(await half(1))).accuracy).toBeGreaterThanOrEqual(0.9);
});
