import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { spectrumSpec } from '../../dist/data/axis.js';
import { cubeBands, meanOf, openCube, pixelsOf } from '../../dist/data/cube/cube.js';
import { readCubeHeader } from '../../dist/data/cube/header.js';
import { readLabels } from '../../dist/data/cube/labels.js';
import { PIXEL_STATES } from '../../dist/data/cube/source.js';
import { folderTable, inspect } from '../../dist/index.js';
import { native } from '../../dist/native/addon.js';
import { range, sum } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { AXIS, meat, TYPES, writeCube, writeLabels, writePaletteLabels, writeScan } from '../support/cubes.mjs';
import { expectClose, expectError, SAMPLES, scratch } from '../support/helpers.mjs';

const path = scratch();

function read(source) {
  const spec = spectrumSpec('spectrum', cubeBands(source), [], {});
  const cube = openCube(source, spec);
  const { samples, lines } = cube.header.layout;
  const { states, values } = pixelsOf(cube, spec, Uint32Array.from(range(samples * lines)));
  return {
    spec,
    values,
    states: Array.from(states, (state) => PIXEL_STATES[state]),
    mean: () => meanOf(cube, spec).values,
  };
}

const small = (name, layout = {}, at = (x, y) => [1, 2, 3].map((band) => 10 * band + x + 3 * y)) =>
  writeCube(path(`${name}.hdr`), { samples: 3, lines: 2, axis: [500, 600, 700], ...layout }, at);

const expected = SAMPLES ? Object.entries(JSON.parse(readFileSync(join(SAMPLES, 'formats/expected.json')))) : [];

test.skipIf(!SAMPLES)('every real cube reads as an independent reader finds it', async () => {
  const cubes = expected.filter(([name]) => name.startsWith('envi/'));
  expect(cubes.length).toBeGreaterThan(6);
  for (const [name, { probe, ...facts }] of cubes) {
    const { layout, wavelengths } = readCubeHeader(join(SAMPLES, 'formats', name));
    const { samples, lines, bands, interleave } = layout;
    expect({ samples, lines, bands, interleave, data_file: basename(layout.dataPath) }).toEqual({
      samples: facts.samples,
      lines: facts.lines,
      bands: facts.bands,
      interleave: facts.interleave,
      data_file: facts.data_file,
    });
    const values = range(lines).map(
      (line) => native.cubeColumnMeans(layout, Uint32Array.of(line), Uint32Array.from(range(bands))).means,
    );
    const found = [
      wavelengths[0],
      wavelengths.at(-1),
      values[probe.line][probe.sample * bands + probe.band],
      sum(values.map(sum)),
    ];
    expectClose(found, [facts.x_first, facts.x_last, probe.value, facts.cube_sum], 1e-9);
    const { first, count } = await inspect(join(SAMPLES, 'formats/envi', facts.data_file));
    expectClose([first[0], first.at(-1), count], [facts.y_first, facts.y_last, samples * lines], 1e-9);
  }
});

test('any interleave, data type, byte order, offset and shape gives the values that were written', () => {
  const layouts = fc.record({
    samples: fc.integer({ min: 1, max: 70 }),
    lines: fc.integer({ min: 1, max: 5 }),
    axis: fc.shuffledSubarray(AXIS, { minLength: 2, maxLength: 20 }),
    interleave: fc.constantFrom('bil', 'bip', 'bsq'),
    type: fc.constantFrom(...Object.keys(TYPES).map(Number)),
    bigEndian: fc.boolean(),
    offset: fc.nat(5000),
  });
  fc.assert(
    fc.property(layouts, (layout) => {
      const at = (axis, x, y) =>
        axis.map((band) => ((band / 20 + 7 * x + 31 * y) % 100) + ([1, 12, 13, 15].includes(layout.type) ? 2 : -50));
      const { spec, values } = read({
        path: writeCube(path('any.hdr'), layout, (x, y) => at(layout.axis, x, y)),
        background: 'none',
      });
      expect(spec.axis).toEqual(layout.axis.toSorted((a, b) => a - b));
      expect([...values]).toEqual(
        range(layout.lines).flatMap((y) => range(layout.samples).flatMap((x) => at(spec.axis, x, y))),
      );
    }),
    { numRuns: 200 },
  );
});

test('headers as vendors write them', () => {
  const file = small('vendor', { axis: range(5) }, (x) => [10 + x, 20, 30, 40, 50]);
  const lines = [
    '\ufeffENVI',
    '; a comment = {',
    'Description = {two',
    ' lines = here}',
    'SAMPLES=3',
    'Lines   = 2',
    'bands = 5',
    'data type = 4',
    'Interleave = BIL',
  ];
  const more = [
    'Wavelength Units = Micrometers',
    'Wavelength =',
    '{',
    '0.9',
    ',0.5, 0.7,',
    '0.7, 0.6,',
    '}',
    'bbl = {1,1,1,1,0}',
    'reflectance scale factor = 100.0',
  ];
  writeFileSync(file, [...lines, ...more].join('\r\n'));
  const { spec, values } = read({ path: path('vendor.raw') });
  expect(spec).toMatchObject({ axis: [500, 700, 900], unit: 'nm' });
  expectClose(values.subarray(3, 6), [0.2, 0.3, 0.11], 1e-6);
});

test('no header, however mangled, does worse than an error of ours', () => {
  const text = readFileSync(small('mangled', { fields: { bbl: '{1,1,1}', 'data ignore value': 0 } }), 'utf8');
  const edit = fc.tuple(
    fc.nat(text.length),
    fc.nat(6),
    fc.constantFrom('', '{', '}', ',', '=', '\n', '-1', '9e99', '99999999', '0', 'x'),
  );
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      writeFileSync(
        path('mangled.hdr'),
        edits.reduce((own, [at, length, put]) => own.slice(0, at) + put + own.slice(at + length), text),
      );
      try {
        read({ path: path('mangled.hdr') });
      } catch (error) {
        expect(error).toMatchObject({ code: 'BAD_CUBE', message: expect.stringContaining('mangled') });
      }
    }),
    { numRuns: 1000 },
  );
});

test('references calibrate each sensor column, and the mean is of the subject alone', () => {
  const isMeat = (x, y) => x >= 5 && x < 30 && y >= 8 && y < 30;
  const { cube, ...references } = writeScan(path, 'scan', {}, (x, y) => (isMeat(x, y) ? 1 : undefined));
  const { states, values, mean } = read({ path: cube, ...references });
  expect(states).toEqual(range(40 * 36).map((at) => (isMeat(at % 40, Math.floor(at / 40)) ? 'kept' : 'background')));
  expectClose(
    values,
    range(25 * 22).flatMap(() => meat(1, seeded(0), 0)),
    0.025,
  );
  expectClose(mean(), meat(1, seeded(0), 0), 0.001);
});

test('saturation, no data, a dead column and glare are masked; a band without light is left out', () => {
  const layout = { samples: 20, axis: AXIS, type: 12 };
  const level = (name, at) =>
    writeCube(path(`${name}.hdr`), { ...layout, lines: 2 }, (x) => AXIS.map((_, band) => at(x, band)));
  const white = level('w', (x, band) => (band === 0 || (x === 4 && band === 9) ? 100 : 2100));
  const special = { 1: [4095, 900], 2: [65535, 900], 3: [3000, 3000] };
  const cube = writeCube(path('faults.hdr'), { ...layout, lines: 9, fields: { 'data ignore value': 65535 } }, (x, y) =>
    AXIS.map((_, band) => ((y === 5 && special[x]) || [900, 900])[Number(band !== 7)]),
  );
  const { spec, states, values } = read({ path: cube, white, dark: level('d', () => 100) });
  expect([spec.axis, states.slice(100, 106)]).toEqual([
    AXIS.slice(1),
    ['kept', 'saturated', 'invalid', 'glare', 'invalid', 'kept'],
  ]);
  expectClose(
    values,
    values.map(() => 0.4),
    1e-6,
  );
});

test.each([
  ['lean beside bright fat on a belt', (x, y) => (x < 4 || x > 25 || y < 4 ? 0.03 : x < 12 ? 0.15 : 0.8), 0.03],
  ['meat on a white tray', (x, y) => (Math.hypot(x - 15, y - 15) < 9 ? 0.3 : 0.9), 0.9],
  ['two meats that fill the frame', (x) => (x < 15 ? 0.15 : 0.7), undefined],
  ['marbled meat that fills the frame', (x, y) => (x % 9 === 4 && y % 7 > 1 ? 0.8 : 0.2), undefined],
  ['meat on a grey belt', (x, y) => (Math.hypot(x - 15, y - 15) < 9 ? 0.5 : 0.2), 0.2],
  ['one meat that fills the frame', () => 0.3, undefined],
  ['a little fat on a white tray', (x, y) => (Math.hypot(x - 15, y - 15) > 12 ? 0.9 : x < 8 ? 0.65 : 0.25), 0.9],
  ['a little lean in fat', (x, y) => (Math.hypot(x - 15, y - 15) > 12 ? 0.03 : x < 8 ? 0.22 : 0.65), 0.03],
  ['meat that covers two corners of a black belt', (_, y) => (y > 18 ? 0.03 : 0.4), 0.03],
])('the background of %s', (name, levelAt, backdrop) => {
  const random = seeded(2);
  const cube = writeCube(path('backdrop.hdr'), { samples: 30, lines: 30, axis: AXIS }, (x, y) =>
    AXIS.map((_, band) => levelAt(x, y) * (levelAt(x, y) === backdrop ? 1 : 0.7 + band / 40) + 0.01 * random()),
  );
  expect(read({ path: cube }).states, name).toEqual(
    range(900).map((at) => (levelAt(at % 30, Math.floor(at / 30)) === backdrop ? 'background' : 'kept')),
  );
});

test.each([
  [{ lines: 3 }, /bad.raw is shorter than its header says/],
  [{ samples: 4e9 }, /bad.hdr: "samples" must be a whole number from 1 to/],
  [{ samples: 90_000, lines: 9e6 }, /bad.hdr: .* is too large/],
  [{ bands: -1 }, /"bands"/],
  [{ 'data type': 6 }, /not a real-valued one/],
  [{ wavelength: '{1,2}' }, /each of the 3 bands/],
])('a header with %j is refused by name', (fields, message) =>
  expectError(() => read({ path: small('bad', { fields }) }), 'BAD_CUBE', message),
);

test('references that do not fit, and a file cut short after it was opened, are refused', async () => {
  const cube = small('cube');
  for (const layout of [{ samples: 4 }, { axis: [800, 900, 1000] }])
    await expectError(
      () => read({ path: cube, white: small('white', layout) }),
      'BAD_CUBE',
      /white.hdr does not fit .*cube.hdr/,
    );
  await expectError(
    () => read({ path: cube, white: cube, dark: small('dark', {}, () => [99, 99, 99]) }),
    'BAD_CUBE',
    /swapped/,
  );
  const { mean } = read({ path: cube });
  truncateSync(path('cube.raw'), 10);
  await expectError(mean, 'INVALID_INPUT', /cube.raw is shorter/);
});

test('label images in grey, 16 bits and colour; one of another size is refused', async () => {
  const header = readCubeHeader(small('labelled'));
  const raw = (data, channels) => sharp(data, { raw: { width: 3, height: 2, channels } });
  const grey = await writeLabels(path('grey.png'), 3, 2, (x, y) => x * (y + 1));
  await raw(Uint16Array.of(0, 1, 2, 0, 2, 400), 1)
    .toColourspace('grey16')
    .toFile(path('wide.png'));
  await raw(
    Uint8Array.from(
      [
        [0, 0, 0],
        [255, 0, 0],
        [0, 0, 9],
        [0, 0, 0],
        [0, 0, 9],
        [7, 7, 7],
      ].flat(),
    ),
    3,
  ).toFile(path('colour.png'));
  const pixels = Uint8Array.of(0, 1, 2, 0, 2, 3);
  expect(await readLabels(grey, header, ['lamb', 'fat'])).toEqual({ pixels, names: ['lamb', 'fat', '4'] });
  expect(await readLabels(path('wide.png'), header)).toEqual({ pixels, names: ['1', '2', '400'] });
  expect(await readLabels(path('colour.png'), header)).toEqual({ pixels, names: ['#ff0000', '#000009', '7'] });
  await expectError(() => readLabels(path('colour.png'), header, ['lamb', 'fat']), 'BAD_TARGET', /painted in colours/);
  await expectError(
    async () => readLabels(await writeLabels(path('other.png'), 2, 3, () => 1), header),
    'BAD_TARGET',
    /other.png is 2 x 3 px/,
  );
});

test('a coloured belt that surrounds the meat is background', () => {
  const isMeat = (x, y) => Math.hypot(x - 15, y - 15) < 9;
  const cube = writeCube(path('blue.hdr'), { samples: 30, lines: 30, axis: AXIS }, (x, y) =>
    AXIS.map((_, band) => (isMeat(x, y) ? 0.3 + band / 80 : 0.45 - band / 60)),
  );
  expect(read({ path: cube }).states).toEqual(
    range(900).map((at) => (isMeat(at % 30, Math.floor(at / 30)) ? 'kept' : 'background')),
  );
});

test('12 bits that are shifted to fill 16 saturate at 65,520', () => {
  const cube = small('shifted', { type: 12 }, (x, y) => [30_000, x + y === 0 ? 65_520 : 31_000, 32_000]);
  expect(read({ path: cube, background: 'none' }).states).toEqual(['saturated', ...Array(5).fill('kept')]);
});

test("a palette's places are the classes, whatever colour stands for unlabelled", async () => {
  const header = readCubeHeader(small('labelled'));
  const png = await writePaletteLabels(path('palette.png'), 3, [0, 2, 1, 0, 1, 1], [0xffffff, 0xff0000, 0x00ff00]);
  expect(await readLabels(png, header, ['lamb', 'fat'])).toEqual({
    pixels: Uint8Array.of(0, 1, 2, 0, 2, 2),
    names: ['fat', 'lamb'],
    colors: ['#00ff00', '#ff0000'],
  });
  const greys = await writePaletteLabels(path('greys.png'), 3, [0, 2, 1, 0, 1, 1], [0, 0x050505, 0x030303]);
  expect((await readLabels(greys, header)).names).toEqual(['3', '5']);
});

test('the table of a folder pairs cubes with their references', async () => {
  for (const name of ['lamb/a', 'lamb/WHITEREF_a', 'lamb/DARKREF_a']) small(`folder/${name}`);
  const { rows } = await folderTable(path('folder'), { relativeTo: path('folder') });
  expect(rows).toEqual([
    { id: 'lamb/a', label: 'lamb', cube: 'lamb/a.hdr', white: 'lamb/WHITEREF_a.hdr', dark: 'lamb/DARKREF_a.hdr' },
  ]);
});
