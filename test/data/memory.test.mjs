import { Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { createDataset } from '../../dist/index.js';
import { expectError } from '../support/helpers.mjs';

const values = [
  [1, 2, 3],
  [4, 5, 6],
];
const axis = [920, 910, 900];

test.each([
  ['rows', values],
  ['a flat array', Float32Array.from(values.flat())],
  ['a shape', { data: Float64Array.from(values.flat()), shape: [2, 3] }],
  ['a Matrix', new Matrix(values)],
])('spectra as %s are sorted by axis', (_, form) => {
  const [{ spec, frame }] = createDataset({ inputs: { spectrum: { axis, values: form } } }).samples.inputs;
  expect([spec.axis, [...frame.data]]).toEqual([
    [900, 910, 920],
    [3, 2, 1, 6, 5, 4],
  ]);
});

test('inputs are told apart, and groups and blank targets are honoured', () => {
  const data = createDataset({
    inputs: { spectrum: values, photo: [Buffer.of(1), 'b.jpg'], nose: values },
    target: ['a', null],
    group: [7, 7],
    id: ['x', 'y'],
  });
  expect(data.inputs.map(({ kind }) => kind)).toEqual(['spectrum', 'photo', 'features']);
  expect([data.ids, data.groups]).toEqual([['x'], [0]]);
});

test.each([
  [{ inputs: { spectrum: { axis, values: [[1, null, 3]] } } }, 'BAD_CELL', /"spectrum": row 1, column 910/],
  [{ inputs: { spectrum: { axis: [1, 2], values } } }, 'INVALID_INPUT', /3 values and the axis 2/],
  [{ inputs: { spectrum: values }, target: [1] }, 'INVALID_INPUT', /target has 1 rows/],
  [{ inputs: { photo: ['a.jpg', 5] } }, 'BAD_PHOTO', /row 2/],
  [{ inputs: {} }, 'MISSING_INPUT', /empty/],
])('bad input is named (%#)', (source, code, message) => expectError(() => createDataset(source), code, message));
