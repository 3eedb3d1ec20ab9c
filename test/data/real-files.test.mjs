// Instrument files and photos, against the values that independent readers find in them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inspect } from '../../dist/index.js';
import { sum } from '../../dist/support/lists.js';
import { expectClose, expectError, SAMPLES, scratch } from '../support/helpers.mjs';

describe.skipIf(!SAMPLES)('real files', () => {
  const path = scratch();
  const real = (name) => join(SAMPLES, 'formats', name);
  const expected = SAMPLES ? Object.entries(JSON.parse(readFileSync(real('expected.json'), 'utf8'))) : [];
  const spectra = expected.filter(([name]) => !/^(envi|photo)\/|interfero/.test(name));

  test.each(spectra)('%s, under any name', async (name, { blocks, ...own }) => {
    const wanted = blocks ? (blocks.a ?? blocks.r ?? blocks[0]) : own;
    const { axis, first, count, unit } = await inspect(path('scan', readFileSync(real(name))));
    const ends = (list) => (wanted.x_order === 'ascending' ? [list[0], list.at(-1)] : [list.at(-1), list[0]]);
    expect([axis.length, count]).toEqual([wanted.n, wanted.n_spectra ?? 1]);
    expectClose(ends(axis), [wanted.x_first, wanted.x_last], 1e-6);
    expectClose(ends(first), wanted.reflectance_first_last ?? [wanted.y_first, wanted.y_last], 1e-6);
    if (!wanted.reflectance_first_last) expectClose([sum(first)], [wanted.y_sum], 1e-6);
    if (!/not stated/.test(wanted.x_unit) && !name.endsWith('.tsv'))
      expect(unit).toBe(/cm|WN/i.test(wanted.x_unit) ? 'cm-1' : 'nm');
  });

  test.each([
    ['spc/CRAIC.spc', 'spc/CRAIC.txt'],
    ['opus/peach_juice.0', 'opus/peach_juice.dpt'],
  ])('%s agrees with its export', async (...names) => {
    const [binary, text] = await Promise.all(names.map((name) => inspect(real(name))));
    expectClose([...binary.axis, ...binary.first], [...text.axis, ...text.first], 5e-5);
  });

  test('an interferogram is refused', () =>
    expectError(() => inspect(real('omnic/interfero.SPA')), 'BAD_SPECTRUM', /interfero\.SPA.*interferogram/));

  // Plain columns of numbers do not say how many there should be.
  test.each(spectra.filter(([name]) => !/\.(dpt|tsv|CSV)$|CRAIC\.txt|^table.*csv/.test(name)))(
    'half of %s is refused',
    (name) => {
      const bytes = readFileSync(real(name));
      return expect(inspect(path('half', bytes.subarray(0, bytes.length >> 1)))).rejects.toThrow(/half.*cut short/);
    },
  );

  test.each(expected.filter(([name]) => name.startsWith('photo/')))('%s', async (name, wanted) => {
    const { width, height, mean } = await inspect(real(name));
    expect([width, height]).toEqual([wanted.upright_width, wanted.upright_height]);
    expectClose(mean, wanted.mean_rgb_in_srgb ?? wanted.mean_rgb_as_stored, 0.01);
  });
});
