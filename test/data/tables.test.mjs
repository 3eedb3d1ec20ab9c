import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../dist/index.js';
import { csv, expectError, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const spectra = simulatedSpectra({ rows: 6, bands: 5 });
const rows = spectraRows(spectra);
const [header, ...body] = rows;
const clean = csv(rows);
const read = (content, options = { target: 'label' }) => readDataset(path('t.csv', content), options);
const valuesOf = (data, input = 0) => [...data.samples.inputs[input].frame.data];
const withCell = (row, column, value) =>
  csv(rows.map((cells, index) => (index === row ? cells.with(column, value) : cells)));
const withHeadings = (heading) =>
  csv([header.map((name) => (typeof name === 'number' ? heading(name) : name)), ...body]);

describe('a table as people save it', () => {
  test.each(
    Object.entries({
      clean,
      'semicolons and decimal commas': csv(rows, ';').replaceAll('.', ','),
      'tabs and decimal commas': csv(rows, '\t').replaceAll('.', ','),
      'quoted decimal commas': csv(rows.map((row) => row.map((cell) => `"${cell}"`))).replaceAll('.', ','),
      'a byte-order mark and CRLF': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
      'CR alone': clean.replaceAll('\n', '\r'),
      'UTF-16': Buffer.from(`\ufeff${csv(rows, '\t')}`, 'utf16le'),
      'titles above the header': `Lamb study, March\nOperator:,AB,,,,,,\n\n${clean}`,
      'a sep= line': `sep=;\n${csv(rows, ';')}`,
      'empty rows': clean.replaceAll('\n', '\n\n,,,,,,,\n'),
      'empty columns at the end': clean.replaceAll('\n', ',,\n'),
      'spaces around cells': csv(rows, ' , '),
      'no last line end': clean.trimEnd(),
      'upper-case headers': clean.replace('id,label', 'ID,Label'),
      'a label in another case': withCell(4, 1, ' HIGH'),
      'units in headers': withHeadings((band) => `${band}.0 nm`),
      'prefixes in headers': withHeadings((band) => `X${band}`),
      'a descending axis': csv(rows.map((row) => [...row.slice(0, 3), ...row.slice(3).reverse()])),
      'the target last': csv(rows.map(([id, label, ...rest]) => [id, ...rest, label])),
    }),
  )('%s', async (_, content) => {
    const data = await read(content);
    expect(data.ids).toEqual(spectra.id);
    expect(data.inputs).toMatchObject([{ name: 'spectrum', axis: spectra.axis }]);
    expect(valuesOf(data)).toEqual(spectra.values.flat());
    expect([...data.target.values].map((place) => data.target.classes[place])).toEqual(spectra.label);
  });

  test('any id survives quoting', () =>
    fc.assert(
      fc.asyncProperty(
        fc.string({ unit: 'grapheme', minLength: 1 }).filter((id) => id === id.trim()),
        async (id) => {
          expect((await read(withCell(2, 0, `"${id.replaceAll('"', '""')}"`))).ids[1]).toBe(id);
        },
      ),
    ));
});

describe('a bad table', () => {
  test.each(
    [
      ['text in a band', withCell(3, 4, 'n/a'), 'BAD_CELL', /t\.csv line 4: column "905" holds "n\/a"/],
      ['a line after blank CRLF lines', withCell(3, 4, 'x').replaceAll('\n', '\r\n\r\n'), 'BAD_CELL', /line 7:/],
      ['a blank band', withCell(1, 3, ''), 'BAD_CELL', /line 2: column "900" is blank/],
      ['an infinite band', withCell(1, 3, 'inf'), 'BAD_CELL', /"inf"/],
      ['a thousands mark', withCell(1, 3, '"1,234"'), 'BAD_CELL', /decimal or a thousand/],
      ['a long row', withCell(2, 3, '0,5'), 'BAD_TABLE', /line 3: the row has 9 cells where the header has 8/],
      ['an open quote', withCell(2, 7, '"0.5'), 'BAD_TABLE', /line 3: a quote/],
      ['a band twice', withCell(0, 4, 900), 'AXIS_MISMATCH', /band 900 appears twice/],
      ['a column twice', withCell(0, 2, 'label'), 'BAD_TABLE', /2 columns named "label"/],
      ['no target column', withCell(0, 1, 'grade'), 'MISSING_COLUMN', /no target column "label".*"grade"/],
      ['a label that is not UTF-8', Buffer.from(withCell(1, 1, 'mûr'), 'latin1'), 'BAD_CELL', /line 2.*UTF-8/],
      ['no input', 'id,label,ph1,ph2,ph3\na,x,1,2,3\n', 'MISSING_INPUT', /--features/],
      ['a header alone', csv([header]), 'TOO_FEW_ROWS', /no rows/],
      ['nothing', '', 'BAD_TABLE', /empty/],
      ['binary', Buffer.alloc(100), 'BAD_TABLE', /not a text table/],
      ['one endless row', 'x'.repeat(20 << 20), 'BAD_TABLE', /16 MB/],
    ].map(([name, content, code, message]) => ({ name, content, code, message })),
  )('$name', ({ content, code, message }) => expectError(() => read(content), code, message));

  test('a missing file, and a misspelt option', async () => {
    await expectError(() => readDataset(path('absent.csv')), 'UNREADABLE_FILE', /absent\.csv does not exist/);
    await expectError(() => read(clean, { tagret: 'label' }), 'INVALID_OPTION', /tagret/);
  });
});

describe('roles', () => {
  test.each([
    ['a column named id, as typed', 'x,label,ID,1,2,3\n5,a,007,1,2,4\n', '007'],
    ['a blank first header', ',label,x,y,1,2,3\nr1,a,5,6,1,2,4\n', 'r1'],
    ['the only column without a role', 'label,sample,1,2,3\na,A9,1,2,4\n', 'A9'],
    ['the row number, rather than a category', `label,operator,1,2,3\n${'a,AB,1,2,4\n'.repeat(3)}`, '1'],
    ['the file path', 'photo,label\np/1.jpg,a\n', 'p/1.jpg'],
    ['the row number, rather than a measurement', 'label,ph,1,2,3\na,5.6,1,2,4\n', '1'],
  ])('the id is %s', async (_, content, id) => expect((await read(content)).ids[0]).toBe(id));

  test('lab values beside the target are no input, unless named', async () => {
    expect((await read(clean)).notes).toContain('not used as inputs: amount');
    const data = await read('label,a,b,c,d\nx,1,2,3,4\n', { target: 'label', features: 'a,c..d' });
    expect([data.inputs, valuesOf(data)]).toEqual([
      [{ kind: 'features', name: 'sensor', columns: ['a', 'c', 'd'] }],
      [1, 3, 4],
    ]);
    await expectError(
      () => read(clean, { target: 'label', features: 'id..amount' }),
      'INVALID_OPTION',
      /include the target/,
    );
  });

  test('a numeric feature with many gaps is not taken for text', () =>
    expectError(
      () => read('label,ph\na,NA\na,5.5\nb,NA\nb,NA\nb,6.1\n', { target: 'label', features: 'ph' }),
      'BAD_CELL',
      /line 2: column "ph"/,
    ));

  test('numbered columns take an axis and a range', async () => {
    const data = await read(
      withHeadings((band) => (band - 900) / 5),
      { target: 'label', axis: '850:858', range: '852:856', unit: 'nm' },
    );
    expect(data.inputs[0]).toMatchObject({ axis: [852, 854, 856], unit: 'nm' });
    expect(valuesOf(data)).toEqual(spectra.values.flatMap((row) => row.slice(1, 4)));
  });

  test('blank targets are left out and listed, and where picks rows', async () => {
    const data = await read(withCell(2, 1, ''));
    expect([data.size, data.notes.at(-2)]).toEqual([5, 'left out 1 row with a blank target: s2']);
    expect((await read(clean, { target: 'amount', where: 'label=LOW' })).ids).toEqual(['s2', 's5']);
  });

  const targetOf = async (cells, options) =>
    (await read(csv([['y', 1, 2, 3], ...cells.map((cell) => [cell, 1, 2, 4])]), { target: 'y', ...options })).target;
  test('the target decides the task', async () => {
    expect(await targetOf([10, 2, '2.0'])).toMatchObject({ task: 'classify', classes: ['2', '10'], ordered: false });
    expect((await targetOf([1, 2.5])).task).toBe('regress');
    expect((await targetOf([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])).task).toBe('regress');
    expect((await targetOf([1, 2], { task: 'regress' })).task).toBe('regress');
    expect(await targetOf(['bad', 'Good'], { classes: 'good,bad' })).toMatchObject({
      ordered: true,
      values: Float64Array.of(1, 0),
    });
    await expectError(() => targetOf([1.5, 2.5, '<0.1']), 'BAD_TARGET', /line 4: "y" holds "<0.1"/);
    await expectError(() => targetOf(['a', 'c'], { classes: 'a,b' }), 'BAD_TARGET', /line 3.*"c"/);
  });
});

describe('references', () => {
  const white = path('white.csv', 'nm,counts\n902,210\n901,110\n900,110\n');
  const dark = path('dark.txt', '900\t10\n901\t10\n902\t10\n');

  test('calibrate columns, and spectrum files', async () => {
    expect(valuesOf(await read('label,900,901,902\na,60,35,60\n', { target: 'label', white, dark }))).toEqual([
      0.5, 0.25, 0.25,
    ]);
    path('scans/1.csv', '900,901,902\n60,35,60\n');
    expect(valuesOf(await read('label,spectrum,white,dark\na,scans/1.csv,white.csv,dark.txt\n'))).toEqual([
      0.5, 0.25, 0.25,
    ]);
  });

  test('name the bands where white is not above dark', () =>
    expectError(
      () => read('label,900,901,902\na,1,2,3\n', { target: 'label', white: dark, dark }),
      'BAD_SPECTRUM',
      /3 bands from 900 to 902.*--range/,
    ));
});

describe('several tables', () => {
  const lab = path('lab.csv', 'id,tvc,hours\nb,2.5,9\na,1.5,3\nc,3.5,7\n');
  const nir = path('nir.csv', 'id,900,901,902\na,1,2,3\nb,4,5,6\na,7,8,9\nz,0,0,1\n');
  const nose = path('nose.csv', 'id,note,s1,s2\nb,x,20,21\na,y,10,11\nc,z,30,31\n');
  const options = { target: 'tvc' };

  test('join on id, many scans to one lab row, listing unmatched ids', async () => {
    const data = await readDataset([lab, nir, `enose=${nose}`], options);
    expect(data.inputs).toMatchObject([
      { name: 'nir', kind: 'spectrum' },
      { name: 'enose', columns: ['s1', 's2'] },
    ]);
    expect([data.ids, [...data.target.values], valuesOf(data, 1)]).toEqual([
      ['a', 'b', 'a'],
      [1.5, 2.5, 1.5],
      [10, 11, 20, 21, 10, 11],
    ]);
    expect(data.notes).toContain('left out 2 rows whose id is not in every table: z, c');
  });

  test('list an id that --where cannot judge, and not one that it rules out', async () => {
    const scans = path('where-scans.csv', 'id,1,2,3\na,1,2,4\nb,1,3,4\nunknown,2,3,5\n');
    const sets = path('where-lab.csv', 'id,set,y\na,test,1.5\nb,test,2.5\nother,train,3.5\nlost,test,4.5\n');
    const { notes } = await readDataset([scans, sets], { target: 'y', where: 'set=test' });
    expect(notes).toContain('left out 2 rows whose id is not in every table: unknown, lost');
  });

  test('stack when they have the same columns and no id in common', async () => {
    const data = await readDataset(
      [
        path('1.csv', csv(rows.slice(0, 3))),
        path('2.csv', csv([header, ...rows.slice(3)].map((row) => row.toReversed()))),
      ],
      { target: 'label' },
    );
    expect([data.ids, valuesOf(data)]).toEqual([spectra.id, spectra.values.flat()]);
  });

  test('join by row only when asked', async () => {
    const bare = path('bare.csv', '900,901,902\n1,2,3\n4,5,6\n7,8,9\n');
    await expectError(() => readDataset([lab, bare], options), 'MISSING_COLUMN', /bare\.csv has no id.*--join row/);
    expect([...(await readDataset([lab, bare], { ...options, join: 'row' })).target.values]).toEqual([2.5, 1.5, 3.5]);
    await expectError(() => readDataset([lab, nir], { ...options, join: 'row' }), 'BAD_TABLE', /one length/);
  });

  test("refuse to join on a data frame's row numbers, or to join tables that overlap by mistake", async () => {
    const frames = [
      path('l.csv', ',sample,tvc\n0,a,1.5\n1,c,2.5\n'),
      path('s.csv', ',sample,900,901,902\n0,a,1,2,3\n1,b,4,5,6\n2,c,7,8,9\n'),
    ];
    await expectError(() => readDataset(frames, options), 'MISSING_COLUMN', /only counts its rows.*--id/);
    expect(valuesOf(await readDataset(frames, { ...options, id: 'sample' }))).toEqual([1, 2, 3, 7, 8, 9]);
    const halves = [path('h1.csv', csv(rows.slice(0, 4))), path('h2.csv', csv([header, ...rows.slice(3)]))];
    await expectError(() => readDataset(halves, { target: 'label' }), 'BAD_TABLE', /both have the ids s3/);
  });

  test('refuse many to many, and one id with two targets', async () => {
    await expectError(
      () => readDataset([path('twice.csv', 'id,tvc\na,1.5\na,2.5\n'), nir], options),
      'BAD_TABLE',
      /twice\.csv repeats "a" and .*nir\.csv repeats "a"/,
    );
    await expectError(
      () => readDataset([path('p.csv', clean), path('q.csv', withCell(1, 1, 'low'))], { target: 'label' }),
      'BAD_TABLE',
      /"high".*"low"/,
    );
  });
});

test('texts of any script keep their cells', async () => {
  const ids = ['é1', '𝒳🐑2', '羊肉3', 'plain'];
  const table = path('scripts.csv', `id,1,2,3\n${ids.map((id) => `${id},1,2,4\n`).join('')}`);
  expect((await readDataset(table)).ids).toEqual(ids);
});
