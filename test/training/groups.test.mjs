import { expect, test } from 'vitest';
import { native } from '../../dist/native/addon.js';
import { range } from '../../dist/support/lists.js';
import { normal, seeded, shuffled } from '../../dist/support/random.js';
import { findGroups } from '../../dist/training/groups.js';
import { simulatedSpectra } from '../support/helpers.mjs';
import { context, table } from '../support/steps.mjs';

const { axis, values } = simulatedSpectra({ rows: 30, signal: 0.5 });
const specimen = range(90).map((row) => row % 30);
const { target } = context(
  specimen.map((index) => index % 3),
  ['a', 'b', 'c'],
);
const ids = range(90).map(String);

function scans(noise, gain = 0) {
  const random = seeded(1);
  return specimen.map((index) => {
    const factor = 1 + gain * normal(random);
    return values[index].map((value) => factor * value + noise * normal(random));
  });
}

const search = (rows, more) => findGroups({ ids, tables: [table(rows, axis)], columns: [], target, ...more });

test.each([
  ['exact copies', scans(0)],
  ['near-identical scans', scans(0.001)],
  ['scans that differ in gain', scans(0.001, 0.2)],
])('%s form groups', (_, rows) => {
  expect(search(rows)).toEqual({ groups: specimen, notes: [expect.stringMatching(/near-identical.*30 groups/)] });
});

test('repeated ids form groups', () => {
  expect(search(scans(0.1), { ids: specimen.map(String) }).groups).toEqual(specimen);
});

test('a column that marks alike rows forms groups, and one that does not is passed over', () => {
  const columns = [
    { name: 'operator', texts: range(90).map((row) => `op${row % 7}`) },
    { name: 'animal', texts: specimen.map(String) },
  ];
  expect(search(scans(0.008), { columns })).toEqual({ groups: specimen, notes: [expect.stringMatching(/"animal"/)] });
});

test('two columns together, or the stem of the id, can name a specimen', () => {
  const columns = [
    { name: 'farm', texts: specimen.map((index) => `f${Math.floor(index / 3) % 3}`) },
    { name: 'number', texts: specimen.map((index) => String(Math.floor(index / 9) % 3)) },
  ];
  expect(search(scans(0.008), { columns }).groups).toEqual(specimen.map((index) => Math.floor(index / 3) % 9));
  expect(search(scans(0.008), { ids: specimen.map((index, row) => `day1/A${index}_rep${row}.csv`) }).groups).toEqual(
    specimen,
  );
});

test('noisy scans taken one after the other form groups', () => {
  const order = range(90).sort((a, b) => specimen[a] - specimen[b]);
  const [rows, grades] = [
    scans(0.012),
    context(
      order.map((row) => specimen[row] % 3),
      ['a', 'b', 'c'],
    ).target,
  ];
  expect(
    search(
      order.map((row) => rows[row]),
      { target: grades },
    ).groups,
  ).toEqual(order.map((row) => specimen[row]));
});

test.each([
  [10, 'one after the other', (row) => Math.floor(row / 10)],
  [5, 'in any order', (row) => row % 30],
])('%i noisy scans of each specimen, %s, form groups', (count, _, specimenOf) => {
  const [random, own] = [seeded(3), range(30 * count).map(specimenOf)];
  const rows = own.map((index) => values[index].map((value) => value + 0.009 * normal(random)));
  const { target } = context(
    own.map((index) => index % 3),
    ['a', 'b', 'c'],
  );
  const { groups } = search(rows, { ids: own.map((_, row) => String(row)), target });
  expect(new Set(own.map((index, row) => `${index} ${groups[row]}`)).size).toBe(30);
  expect(new Set(groups).size).toBeGreaterThan(24);
});

test('so do noisy scans whose number varies, and independent rows of the same kind do not', () => {
  const random = seeded(4);
  const drawn = () => range(10).map(() => normal(random));
  const found = (own, centres) => {
    const rows = own.map((index) => {
      const depths = drawn().map((noise, peak) => centres[index][peak] + 0.22 * noise);
      return axis.map((_, band) => 5 + Math.sin(band / 5) + 0.1 * depths[band >> 2] + 0.02 * normal(random));
    });
    const { target } = context(
      own.map((index) => index % 2),
      ['a', 'b'],
    );
    return search(rows, { ids: own.map((_, row) => String(row)), target }).groups;
  };
  const own = shuffled(
    range(40).flatMap((index) => range(2 + (index % 6)).map(() => index)),
    random,
  );
  const groups = found(own, range(40).map(drawn));
  expect(new Set(own.map((index, row) => `${index} ${groups[row]}`)).size).toBe(40);
  expect(new Set(groups).size).toBeGreaterThan(28);
  expect(new Set(found(range(170), range(170).map(drawn))).size).toBe(170);
});

test('replicates that cross named groups widen them, or else qualify the figure', () => {
  const slipped = specimen.map((index, row) => (row === 0 ? 1 : index));
  expect(new Set(search(scans(0.001), { named: slipped }).groups).size).toBe(29);
  const days = range(90).map((row) => Math.floor(row / 30));
  expect(search(scans(0.001), { named: days })).toMatchObject({
    groups: days,
    caveat: expect.stringMatching(/already seen/),
  });
});

test('independent rows stay apart, even in tight classes', () => {
  expect(search(simulatedSpectra({ rows: 90, signal: 2 }).values).notes).toEqual([]);
});

test('replicates are found in a table too large to compare whole', () => {
  const random = seeded(2);
  const many = simulatedSpectra({ rows: 1500, bands: 200 });
  const rows = range(4500).map((row) => many.values[row % 1500].map((value) => value + 0.001 * normal(random)));
  const x = table(rows, many.axis);
  const [sketched, exact] = [native.nearestWithin(x, 20), native.nearest(x, x, 20)];
  const firstThree = ({ rows }) =>
    range(4500).map((row) =>
      rows
        .slice(20 * row, 20 * row + 3)
        .sort()
        .join(),
    );
  expect(firstThree(sketched)).toEqual(firstThree(exact));
  const next = range(4500).map((row) => sketched.distances[20 * row + 3] / exact.distances[20 * row + 3]);
  expect(Math.min(...next)).toBeGreaterThan(1 - 1e-9);
  expect(Math.max(...next)).toBeLessThan(1.2);
});
