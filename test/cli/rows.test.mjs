// The addon's rows of a CSV file, against JavaScript's own numbers and the line-by-line writer.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvLine, csvRows } from '../../dist/support/csv-text.js';

const text = fc.string({ unit: fc.constantFrom(...'a1.,;"=+-@ \n\té😀') });
const written = (...args) => Buffer.from(csvRows(...args)).toString();

test('columns give the bytes that their rows give', () => {
  const row = fc.tuple(text, fc.double(), fc.double({ min: 0, max: 1 }), fc.constantFrom('ok', '', 'é'));
  fc.assert(
    fc.property(fc.array(row, { minLength: 1 }), (rows) => {
      const numbers = { data: Float64Array.from(rows.flatMap((cells) => cells.slice(1, 3))), cols: 2 };
      const [ids, statuses] = [0, 3].map((column) => rows.map((cells) => cells[column]));
      const lines = rows.map((cells) => csvLine(cells.map((cell) => (Number.isNaN(cell) ? null : cell))));
      expect(written([ids, numbers, statuses], rows.length)).toBe(lines.join(''));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a NUL in a text does not move the rows under it', () => {
  expect(written([['a\0b', 'c']], 2)).toBe('a\ufffdb\nc\n');
});
