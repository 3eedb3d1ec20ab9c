import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderTable, inspect, readDataset } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { cli, csv, expectError, ROOT, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra({ rows: 36 });
const { axis, values, label } = spectra;
const rows = spectraRows(spectra);
const valuesOf = (data) => [...data.samples.inputs[0].frame.data];
const turned = (table) => table[0].map((_, column) => table.map((row) => row[column]));
const pairs = (row) => csv(turned([axis, values[row]]));
const jcamp = (row, units = 'ABSORBANCE') =>
  `##TITLE= t\n##XUNITS= NANOMETERS\n##YUNITS= ${units}\n##XYPOINTS= (XY..XY)\n${pairs(row)}##END=\n`;
const BOOK = join(ROOT, 'test/fixtures/files/book.xlsx');

describe('a workbook', () => {
  test('gives its largest sheet, with ids as typed and no total', async () => {
    const data = await readDataset(BOOK, { target: 'label' });
    expect([data.ids, data.inputs[0].axis]).toEqual([
      ['007', '8'],
      [900, 902.5, 905],
    ]);
    expect(valuesOf(data)).toEqual([0.1, 1.234, -3e-5, 0.4, 0.5, 0.6]);
    expect(data.samples.columns.map(({ texts }) => texts[0])).toEqual(['fresh', '2024-03-05', 'a "b",\tc d']);
    expect(data.notes.join()).toMatch(/sheet "Scans".*not Notes, Turned.*book\.xlsx row 6: a total/);
  });

  test('gives the sheet that is named', async () => {
    const data = await readDataset(`${BOOK}#turned`, { target: 'label' });
    expect([data.ids, data.inputs[0].unit, valuesOf(data)]).toEqual([['a', 'b'], 'nm', [1, 2, 3, 4, 5, 6]]);
    await expectError(() => readDataset(`${BOOK}#May`), 'BAD_TABLE', /no sheet "May".*Notes, Scans/);
  });

  test('is refused if it is cut short, or would unzip to too much', async () => {
    const bytes = readFileSync(BOOK);
    await expectError(
      () => readDataset(path('cut.xlsx', bytes.subarray(0, 3000))),
      'BAD_TABLE',
      /cut\.xlsx.*cut short/,
    );
    bytes.writeUInt32LE(2 ** 30, bytes.indexOf('PK\x01\x02') + 24);
    await expectError(() => readDataset(path('big.xlsx', bytes)), 'BAD_TABLE', /unzip to 512 MB/);
  });
});

describe('samples in columns', () => {
  const bare = rows.map(([id, , , ...rest]) => [id, ...rest]);
  const under = (corner, name = (id) => id) =>
    turned(bare.map(([id, ...rest], row) => [row ? name(id, row) : corner, ...rest]));

  test.each([
    ['with the target in a row', turned(rows), { target: 'label' }],
    ['under a title', [['Lamb'], ...turned(rows)], { target: 'label' }],
    ['under "id"', under('id')],
    ['under a blank', under('')],
    ['named by numbers', under('Wellenlänge', (_, row) => 300 + row)],
    ['with no names', under('').slice(1)],
  ])('%s', async (_, table, options) => {
    const data = await readDataset(path('turned.csv', csv(table, ';').replaceAll('.', ',')), options);
    expect([data.inputs[0].axis, valuesOf(data)]).toEqual([axis, values.flat()]);
  });

  test('ids that look like bands do not turn a table', async () => {
    const table = bare.map(([, ...rest], row) => [row ? 1000 + 10 * row : 'wavelength', ...rest]);
    expect(valuesOf(await readDataset(path('ids.csv', csv(table))))).toEqual(values.flat());
    const data = await readDataset(path('ids.csv'), { samples: 'columns' });
    expect([data.ids[0], data.inputs[0].axis[0]]).toEqual(['900', 1010]);
  });

  test('nor do ids that count up under a blank', async () => {
    const table = [['', 'a', 'b'], ...range(150).map((row) => [1001 + row, row / 7, row % 5])];
    expect(await inspect(path('sensor.csv', csv(table)))).toMatchObject({ count: 150, columns: ['', 'a', 'b'] });
  });

  test('a fault names the column', () =>
    expectError(
      () => readDataset(path('bad.csv', csv(under('nm')).replace(values[1][3], 'x'))),
      'BAD_CELL',
      /column 3: .*"915"/,
    ));
});

test('a row of units is passed over, and a sample with no numbers is not', async () => {
  const withRow = (id) => path('units.csv', csv(rows.toSpliced(1, 0, [id, '', '%', ...axis.map(() => 'AU')])));
  expect((await readDataset(withRow(''))).ids).toEqual(spectra.id);
  await expectError(() => readDataset(withRow('s0')), 'BAD_CELL', /line 2/);
});

test('totals and repeated headers are passed over, and a grade named "average" is not', async () => {
  const data = await readDataset(
    path('sum.csv', csv([...rows, rows[0], rows[1].with(0, 'Mean'), rows[1].with(0, 'TOTAL:')])),
  );
  expect([data.ids, data.notes.join()]).toEqual([spectra.id, expect.stringMatching(/line 38, 39, 40: a total/)]);
  const graded = 'grade,1,2,3\ntotal,1,2,4\ngood,1,2,4\naverage,1,2,4\n';
  expect((await readDataset(path('graded.csv', graded), { target: 'grade' })).size).toBe(3);
});

test.each([
  ['990', '1,004', '1,018'],
  ['990', '1.004', '1.018'],
  ['990,0', '1.004,0', '1\u00a0018,0'],
  ['990.0 nm', '1,004.0 nm', '1,018.0 nm'],
])('headers may have thousands marks: %s, %s', async (...headings) => {
  const { inputs } = await readDataset(path('marks.csv', csv([headings, [1, 2, 4]], '\t')));
  expect(inputs[0].axis).toEqual([990, 1004, 1018]);
});

describe('a folder of instrument files', () => {
  for (const row of range(36))
    path(
      `scans/${label[row]}/${label[row]}${Math.floor(row / 6)}_${(Math.floor(row / 3) % 2) + 1}.${row % 2 ? 'txt' : 'dx'}`,
      row % 2 ? pairs(row) : jcamp(row),
    );
  path('scans/notes.txt', 'Measured in May.\n');

  test('becomes a table that trains, and is scored as it is', () => {
    const [table, model] = [path('scans.csv'), path('scans.sgm')];
    expect(cli(['table', path('scans'), '--out', table]).stderr).toMatch(/passed over 1 file.*notes\.txt/);
    expect(readFileSync(table, 'utf8')).toMatch(
      /^id,label,specimen,spectrum\nhigh\/high0_1,high,high0,scans\/high\/high0_1\.dx\n/,
    );
    expect(cli(['table', path('scans'), '--out', table]).status).toBe(2);
    const trained = cli(['train', table, '--target', 'label', '--recipe', 'pls', '--no-validate', '--out', model]);
    expect(trained.stderr).toMatch(/40 bands from 900 to 1095.*absorbance/);

    expect(cli(['predict', model, path('scans'), '--out', path('scan.csv', pairs(0))]).stderr).toMatch(/overwrite/);
    const broken = [
      path('cut.dx', jcamp(0).slice(0, 200)),
      path('none.spa', ''),
      path('r.dx', jcamp(0, 'REFLECTANCE')),
    ];
    const several = path('several.dx', jcamp(1) + jcamp(2));
    const { stdout, status } = cli(['predict', model, ...broken, several, path('scans/low'), '--json']);
    const results = JSON.parse(stdout);
    expect(results.slice(0, 3).map(({ detail }) => detail)).toEqual(
      [/cut\.dx.*cut short/, /none\.spa.*empty/, /r\.dx: it holds reflectance.*are absorbance/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(results.slice(3).map(({ prediction }) => prediction)).toEqual(['low', 'mid', ...Array(12).fill('low')]);
    expect([status, results[4].id]).toEqual([3, `${several}#2`]);
    expect(JSON.parse(cli(['inspect', model, '--json']).stdout)).toMatchObject({
      kind: 'model',
      classes: ['high', 'low', 'mid'],
    });
  });

  test.skipIf(process.platform === 'win32')('is read through links, and without what a run leaves in it', async () => {
    path('linked/own/a.txt', pairs(0));
    for (const name of ['out.csv.resume', 'out.csv.0123abcd.tmp', '.hidden/b.txt']) path(`linked/${name}`, pairs(1));
    symlinkSync(path('scans/mid'), path('linked/mid'));
    const { rows, notes } = await folderTable(path('linked'));
    expect(rows.map(({ label }) => label)).toEqual([...Array(12).fill('mid'), 'own']);
    expect(notes.join()).not.toMatch(/passed over/);
  });

  test('takes columns from a pattern, and no specimens from plain numbering', async () => {
    const { rows } = await folderTable(path('scans'), { pattern: '(?<specimen>\\d+)_(?<repeat>\\d)' });
    expect(rows[3]).toMatchObject({ label: 'high', specimen: '1', repeat: '2' });
    for (const row of range(4)) path(`plain/scan_${row}.txt`, pairs(row));
    expect((await folderTable(path('plain'))).columns).toEqual(['id', 'label', 'spectrum']);
  });

  test('gives a row to each of several spectra, and names that stay text and read back', async () => {
    path('odd/-18C/=1+1.dx', jcamp(0) + jcamp(1));
    cli(['table', path('odd'), '--out', path('odd/t.csv')]);
    expect(readFileSync(path('odd/t.csv'), 'utf8')).toContain("\n'-18C/=1+1#2,'-18C,./-18C/=1+1.dx#2\n");
    const data = await readDataset(path('odd/t.csv'), { target: 'label' });
    expect([data.target.classes, valuesOf(data)]).toEqual([['-18C'], values.slice(0, 2).flat()]);
    await expectError(
      () => readDataset(path('all.csv', 'spectrum\nodd/-18C/=1+1.dx\n')),
      'BAD_SPECTRUM',
      /2 spectra; name one/,
    );
  });
});

describe('inspect', () => {
  test('gives the first spectrum on an ascending axis', async () => {
    const descending = path('down.dpt', csv(turned([axis, values[0]]).reverse(), ' '));
    const found = { count: 1, unit: null, axis, first: values[0] };
    expect(JSON.parse(cli(['inspect', descending, '--json']).stdout)).toMatchObject({ kind: 'spectra', ...found });
    expect(await inspect(path('t.csv', csv(rows)))).toMatchObject({ kind: 'table', ...found, count: 36, warnings: [] });
  });

  test('says what looks wrong', async () => {
    const { warnings } = await inspect(path('t.csv', csv(rows.with(3, rows[2].with(9, 'x')))));
    expect(warnings).toEqual([expect.stringMatching(/line 4: column "930"/), 'ids that occur more than once: s2']);
  });

  test.each([
    ['empty.spc', '', /empty\.spc.*it is empty/],
    ['words.spa', 'Not a scan.\n', /words\.spa is cut short or misnamed/],
    ['noise.asd', Buffer.alloc(900, '0102000304', 'hex'), /noise\.asd.*no format/],
    ['words.jpg', 'Not a photo.\n', /words\.jpg.*it is text/],
    ['old.xls', Buffer.from('d0cf11e0a1b11ae10000', 'hex'), /old\.xls.*save it as xlsx/],
  ])('refuses %s', (name, content, message) => expect(inspect(path(name, content))).rejects.toThrow(message));

  test('refuses a file past the limit', () => {
    truncateSync(path('huge.dx', jcamp(0)), 65 << 20);
    return expectError(() => inspect(path('huge.dx')), 'UNREADABLE_FILE', /65 MB.*64 MB/);
  });
});
