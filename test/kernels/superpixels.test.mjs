import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kennardStone, slic } from '../../dist/kernels/index.js';
import { range } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { expectError, fixture, simulatedSpectra } from '../support/helpers.mjs';
import { boundaryRecall, simulatedMosaic } from '../support/mosaic.mjs';

test('SLIC finds as many boundaries as scikit-image', () => {
  const leads = fixture('superpixels').cases.map(({ scene, options, sum, recall, count }) => {
    const { image, truth } = simulatedMosaic(scene);
    expect(image.data.reduce((total, value) => total + value)).toBeCloseTo(sum, 3);
    const found = slic(image, options);
    // More superpixels would find more by chance.
    expect(found.count).toBeLessThanOrEqual(1.1 * Math.max(count, truth.length / options.side ** 2));
    return boundaryRecall(found.labels, truth, scene.width) - recall;
  });
  expect(leads.reduce((total, lead) => total + lead)).toBeGreaterThanOrEqual(0);
  // The two grids start a pixel apart, which moves one scene's recall either way.
  expect(Math.min(...leads)).toBeGreaterThan(-0.01);
});

/** Each pixel's piece, numbered as first met: the pixels reached from it through edges, within one label. */
function pieces(labels, width) {
  const found = new Uint32Array(labels.length);
  let count = 0;
  for (const start of range(labels.length)) {
    if (found[start] || !labels[start]) continue;
    found[start] = ++count;
    const queue = [start];
    for (const pixel of queue) {
      const sides = [
        pixel - width,
        pixel + width,
        pixel % width ? pixel - 1 : -1,
        (pixel + 1) % width ? pixel + 1 : -1,
      ];
      for (const other of sides.filter((side) => labels[side] === labels[start] && !found[side])) {
        found[other] = count;
        queue.push(other);
      }
    }
  }
  return { labels: found, count };
}

test('every unmasked pixel, and no other, is in a connected superpixel', () => {
  const upTo = (max) => fc.integer({ min: 1, max });
  const cases = fc.record({
    size: fc.record({ width: upTo(40), height: upTo(40), channels: upTo(7) }),
    options: fc.record({ side: upTo(14), compactness: fc.constantFrom(1e-30, 0.01, 1, 1e30) }),
    shown: fc.constantFrom(0, 0.05, 0.5, 0.9, 1),
    seed: upTo(1000),
  });
  fc.assert(
    fc.property(cases, ({ size, options, shown, seed }) => {
      const random = seeded(seed);
      const mask = Uint8Array.from(range(size.width * size.height), () => 255 * (random() < shown));
      const values = range(mask.length * size.channels).map(random);
      const image = (hidden) => {
        const data = Float32Array.from(values, (value, index) =>
          mask[Math.floor(index / size.channels)] ? value : hidden,
        );
        return { ...size, data, mask };
      };
      const found = slic(image(Number.NaN), options);
      expect([...found.labels].map(Boolean)).toEqual([...mask].map(Boolean));
      expect(found).toEqual(pieces(found.labels, size.width));
      expect(slic(image(7), options)).toEqual(found);
    }),
    { numRuns: 200 },
  );
});

test('a flat image gives the grid, and one smaller than a superpixel gives one', () => {
  const flat = (width, height) => ({ data: new Float32Array(width * height), width, height, channels: 1 });
  const cellOf = (pixel) => 1 + 3 * Math.floor(pixel / 60) + Math.floor((pixel % 15) / 5);
  expect([...slic(flat(15, 8), { side: 5, compactness: 1 }).labels]).toEqual(range(120).map(cellOf));
  expect(slic(flat(3, 2), { side: 2 ** 31, compactness: 1 })).toEqual({ labels: new Uint32Array(6).fill(1), count: 1 });
});

test('colour distance is on the values as given', () => {
  const { image } = simulatedMosaic({ width: 60, height: 40, channels: 3, patches: 6, noise: 0.2 });
  const faint = { ...image, data: image.data.map((value) => value / 64) };
  const found = slic(image, { side: 10, compactness: 0.5 });
  expect(slic(faint, { side: 10, compactness: 0.5 / 64 })).toEqual(found);
  expect(slic(faint, { side: 10, compactness: 0.5 })).not.toEqual(found);
});

function naiveKennardStone(x, count) {
  const distance = (a, b) => x[a].reduce((sum, value, column) => sum + (value - x[b][column]) ** 2, 0);
  const best = (rows, score) => rows.reduce((a, b) => (score(b) > score(a) ? b : a));
  const rows = range(x.length);
  const picked = [best(rows, (a) => Math.max(...rows.map((b) => distance(a, b))))];
  while (picked.length < x.length) {
    const left = rows.filter((row) => !picked.includes(row));
    picked.push(best(left, (a) => Math.min(...picked.map((b) => distance(a, b)))));
  }
  return picked.slice(0, count);
}

test('Kennard-Stone equals the formula, with ties, duplicates and too few rows', () => {
  const row = fc.array(fc.integer({ min: -2, max: 2 }), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 25, size: 'max' }), fc.nat(30), (x, count) => {
      expect(kennardStone(x, count)).toEqual(naiveKennardStone(x, count));
    }),
  );
  const { values } = simulatedSpectra();
  expect(kennardStone(values, 11)).toEqual(naiveKennardStone(values, 11));
  const wide = simulatedSpectra({ rows: 30, bands: 600 }).values;
  expect(kennardStone(wide, 11)).toEqual(naiveKennardStone(wide, 11));
});

test('bad input is refused by name', async () => {
  const image = { data: new Float32Array(12), width: 3, height: 2, channels: 2 };
  const refused = (change, options, message) =>
    expectError(() => slic({ ...image, ...change }, { side: 2, compactness: 1, ...options }), 'INVALID_INPUT', message);
  await refused({ channels: 3 }, {}, /12 values are not 3 x 2 pixels of 3/);
  await refused({ width: 2 ** 31, height: 2 ** 31 }, {}, /2147483648 x 2147483648/);
  await refused({ width: 1.5 }, {}, /width/);
  await refused({ mask: new Uint8Array(5) }, {}, /6 pixels, not 5/);
  await refused({ data: new Float32Array(12).fill(Number.NaN, 9) }, {}, /row 2, column 2/);
  await refused({}, { side: 0 }, /side/);
  await refused({}, { compactness: 0 }, /compactness/);
  await expectError(() => kennardStone([[1], [Number.NaN]], 2), 'INVALID_INPUT', /row 2, column 1/);
});
