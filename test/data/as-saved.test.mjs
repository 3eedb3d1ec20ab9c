// Files as instruments, R, pandas and spreadsheets save them give the clean file's values, or an error with the cause.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderTable, inspect, readDataset } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { csv, expectError, ROOT, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra({ rows: 20 });
const { axis, values, id } = spectra;
const [first] = values;
const rows = spectraRows(spectra);
const [header, ...body] = rows;
const valuesOf = (data) => [...data.samples.inputs[0].frame.data];
const turned = (table) => table[0].map((_, column) => table.map((row) => row[column]));
const book = (name) => join(ROOT, 'test/fixtures/files', name);
const counter = range(axis.length);
const white = axis.map((band) => band / 2000);
const columns = (headings, lists, separator) =>
  path('scan.txt', (headings && `${headings}\n`) + csv(turned(lists), separator));

describe('one spectrum in columns', () => {
  test.each([
    [',wavelength,absorbance', [counter, axis, first]],
    ['"","x","y"', [counter.map((row) => `"${row + 1}"`), axis, first]],
    ['"wl" "abs"', [counter.map((row) => `"${row + 1}"`), axis, first], ' '],
    ['Pixel,Wavelength,Dark,Reference,Absorbance', [counter.map((row) => row + 9), axis, white, white, first]],
    ['Wavelength (nm),Wavenumber (cm-1),Absorbance', [axis, axis.map((band) => 1e7 / band), first]],
    ['nm,Absorbance SD,Absorbance', [axis, white, first]],
    ['Wvl,Rad. (Ref.),Rad. (Target),Reflect. %', [axis, white, first.map((y, at) => (y * white[at]) / 100), first]],
    ['Wavelength (µm),Reflectance', [axis.map((band) => band / 1000), first]],
  ])('under %s', async (headings, lists, separator) => {
    const found = await inspect(columns(headings, lists, separator));
    expect(found).toMatchObject({ kind: 'spectra', count: 1, axis: axis.map((band) => expect.closeTo(band)) });
    expect(found.first).toEqual(first);
  });

  test('is never the reference, though that is a ratio of the others too', async () => {
    const file = columns('nm,Ref.,b,c', [
      axis,
      white.map((y) => y / 99),
      first.map((y, at) => 99 * y * white[at]),
      first.map((y) => 99 * 99 * y),
    ]);
    expect((await inspect(file)).notes.join()).toMatch(/used column [34]/);
  });

  test('in a workbook', async () =>
    expect(await inspect(book('scan.xlsx'))).toMatchObject({ count: 1, first: [0, 0.25, 0.5, 0.75, 1] }));

  test.each(['', '-1.#IND00', '1.#INF00', '-nan(ind)'])('"%s" is a band with no value', async (cell) => {
    const withCell = (value) => first.map((own, band) => ([0, 7, 39].includes(band) ? value : own));
    expect((await inspect(columns('nm,A', [axis, withCell(cell)]))).first).toEqual(withCell(Number.NaN));
  });

  test.each([
    ['', [axis.map((band) => band.toFixed(2)), first]],
    ['nm,A', [axis, first]],
    ['', [counter.map((band) => (900 + band / 3).toFixed(2)), first]],
    ['nm,A,Reference,Sample', [axis, first, white, white].map((list) => list.map((value) => value.toFixed(6)))],
  ])('decimal commas between commas are refused (%#)', (headings, lists) => {
    const text = csv(turned(lists)).replaceAll('.', ',');
    return expectError(() => inspect(path('cc.dpt', `${headings}\n${text}`)), 'BAD_SPECTRUM', /line 2.*decimal marks/);
  });

  test.each(['SpectraSuite Data File\n++++\nUser: a\nDark Spec', 'Method:,Column 1,,\nHost Date-Time:,1,,\nLamp'])(
    'a file that ends in its preamble is refused (%#)',
    async (text) => {
      await expectError(() => inspect(path('cut/a.csv', text)), 'BAD_SPECTRUM', /a\.csv.*cut short/);
      await expectError(() => folderTable(path('cut')), 'MISSING_INPUT', /left out .*a\.csv.*cut short/);
    },
  );
});

describe('several spectra in columns', () => {
  test.each(['ref 2', 'Ref-01', 'dark meat'])('"%s" is a sample', async (name) =>
    expect((await readDataset(columns(`nm,lamb,${name}`, [axis, first, values[1]]))).ids).toEqual(['lamb', name]),
  );

  test.each(['SD', 'Reference', 'Wavenumber (cm-1)', 'nm'])('"%s" among samples is in doubt', async (name) => {
    const file = columns(`nm,Abs,${name},${name === 'nm' ? '%T' : 'Abs'}`, [axis, ...values.slice(0, 3)]);
    await expectError(() => inspect(file), 'BAD_TABLE', /could be a sample.*--samples columns/);
    expect((await readDataset(file, { samples: 'columns' })).size).toBe(3);
  });

  test('their mean and SD are not samples', async () =>
    expect((await readDataset(columns('nm,a,b,Mean,SD', [axis, ...values.slice(0, 4)]))).ids).toEqual(['a', 'b']));
});

describe('a table', () => {
  const headed = (name) => [[...header.slice(0, 3), ...axis.map(name)], ...body];
  const quoted = rows.map(([name, label, ...rest]) => [`"${name}"`, `"${label}"`, ...rest]);
  const indexed = turned(rows).map((row, at) => (at ? [at - 1, ...row] : ['', 'wavelength', ...id]));

  test.each([
    ["R's, with no heading over its row names", csv(rows.with(0, header.slice(1)), '\t')],
    ["R's, with spaces", csv(quoted.with(0, quoted[0].slice(1)), ' ')],
    ["R's, with row numbers and ids", csv([header, ...body.map((row, at) => [`"${at + 1}"`, ...row])], ' ')],
    ["pandas', turned, with an index", csv(indexed)],
    ['with pixels above wavelengths', csv([headed((_, at) => `Pixel ${at}`)[0], ['nm', '', '', ...axis], ...body])],
    ['headed log(1/R) 900', csv(headed((band) => `log(1/R) ${band}`))],
    ['headed NIR1_900', csv(headed((band) => `NIR1_${band}`))],
    ['headed 0.900 µm', csv(headed((band) => `${(band / 1000).toFixed(3)} µm`))],
    ['over its statistics', csv([...rows, ...['Min', 'Max', 'Mean', 'SD'].map((name) => body[0].with(0, name))])],
    ['with statistics in the middle', csv(rows.toSpliced(5, 0, body[0].with(0, 'min'), body[0].with(0, 'max')))],
  ])('%s', async (_, text) => {
    const data = await readDataset(path('t.txt', text), { target: 'label' });
    expect([data.ids, data.inputs[0].axis, valuesOf(data)]).toEqual([id, axis, values.flat()]);
  });

  test('keeps samples named like statistics', async () => {
    const names = id.with(3, 'SD').with(8, 'STD').with(9, 'STD').with(12, 'Max');
    const table = [header, ...body.map((row, at) => row.with(0, names[at]))];
    expect((await readDataset(path('t.csv', csv(table)))).ids).toEqual(names);
  });

  test('is not shifted by a last column with no heading', () =>
    expectError(
      () => readDataset(path('t.csv', csv([header, ...body.map((row) => [...row, 21.5])]))),
      'BAD_TABLE',
      /line 2.*44 cells/,
    ));

  test('nor by decimal commas', () =>
    expectError(
      () => readDataset(path('t.csv', 'code,fat\na,22,5\nb,40,1\n'), { target: 'fat', features: ['code'] }),
      'BAD_TABLE',
      /line 2.*3 cells/,
    ));

  test('takes its unit from a heading in German', async () =>
    expect((await inspect(path('t.csv', csv(headed((band) => `Wellenzahl ${band}`))))).unit).toBe('cm-1'));

  test('is to be saved again if it is not UTF-8', async () => {
    const read = (text) => readDataset(path('t.csv', Buffer.from(text, 'latin1')), { target: 'Güte' });
    await expectError(() => read('Güte,900,905,910\nreif,1,2,3\n'), 'MISSING_COLUMN', /header.*UTF-8 or as xlsx/);
    const file = path('t.csv', Buffer.from(csv(rows.with(2, body[1].with(0, 'Käse'))), 'latin1'));
    await expectError(() => readDataset(file), 'BAD_CELL', /line 3.*UTF-8 or as xlsx/);
  });

  test('counts all of its unused columns', async () => {
    const spare = range(200).map((column) => `z${column >> 3}_${column % 8}`);
    const table = rows.map((row, at) => [...row, ...(at ? spare.map(() => at / 7) : spare)]);
    const { notes } = await readDataset(path('t.csv', csv(table)), { target: 'label' });
    expect(notes.at(-1)).toMatch(/not used as inputs: amount, .* and 191 more/);
  });

  test('needs no mending in bands that are trimmed', async () => {
    const { notes, warnings } = await inspect(path('t.csv', csv([header, ...body.map((row) => row.with(-1, ''))])));
    expect([notes.join(), warnings]).toEqual([expect.stringMatching(/trimmed/), ['1 band with no number']]);
  });
});

describe('a workbook', () => {
  test('gives merged cells to each row, and ids with the zeros that it shows', async () => {
    const { ids, target, inputs } = await readDataset(book('formatted.xlsx'), { target: 'fat' });
    expect([ids, [...target.values], inputs[0].axis]).toEqual([
      ['007', '008', '009', '010'],
      [10.5, 10.5, 12.5, 12.5],
      [900, 905, 910],
    ]);
  });

  test('says that a formula has no saved value', () =>
    expectError(
      () => readDataset(book('formatted.xlsx#Unsaved'), { target: 'fat' }),
      'BAD_CELL',
      /row 2.*"fat" is a formula with no saved value/,
    ));
});

describe('training files', () => {
  const read = (textOf, options) =>
    readDataset(
      path('files.csv', csv([['y', 'spectrum'], ...range(20).map((row) => [row, path(`${row}.csv`, textOf(row))])])),
      { target: 'y', ...options },
    );
  const pairs = (row, bands) => csv(turned([axis, values[row]]).slice(0, bands));

  test('may not mix intensity with absorbance', () =>
    expectError(
      () => read((row) => `nm,${row < 5 ? 'Intensity' : 'Absorbance'}\n${pairs(row)}`),
      'BAD_SPECTRUM',
      /holds raw counts.*are absorbance/,
    ));

  test('do not shrink to one that is cut short, unless asked', async () => {
    const cutAt = (bands) => (row) => pairs(row, row === 13 ? bands : undefined);
    await expectError(() => read(cutAt(12)), 'AXIS_MISMATCH', /13\.csv has 12 bands.*12 of the 40/);
    expect((await read(cutAt(12), { range: '900:955' })).inputs[0].axis).toHaveLength(12);
    expect((await read(cutAt(38))).inputs[0].axis).toHaveLength(38);
  });
});
