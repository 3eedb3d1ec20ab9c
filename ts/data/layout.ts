// Which column of a table is what.
import { existsSync } from 'node:fs';
import { dirname, parse, resolve } from 'node:path';
import { fail } from '../support/errors.js';
import { splitPart } from '../support/files.js';
import { range } from '../support/lists.js';
import { CsvFile } from './csv.js';
import { isCubeFile } from './file-kind.js';
import { type CheckedTableOptions, type ColumnRoles, conditionsOf, namedColumns, targetColumns } from './options.js';
import { findSpectralColumns, type SpectralColumns } from './spectral-columns.js';

const PATH_COLUMNS = ['photo', 'spectrum', 'white', 'dark'] as const;
const CUBE = 'cube';
const ROWS_TO_JUDGE = 100;
const FEWEST_NAMES = 6;
const MOST_ROWS_TO_A_NAME = 10;

export interface Layout {
  file: CsvFile;
  /** From `NAME=FILE`, or else the file's own name. */
  name: string;
  named: boolean;
  /** Absent when rows are known only by their number. */
  id?: number;
  paths: Partial<Record<(typeof PATH_COLUMNS)[number], number>>;
  /** Whether the files of `paths.spectrum` are cubes. */
  hasCubes: boolean;
  spectra: SpectralColumns[];
  /** The target, group, specimen and `where` columns that are here, under the names that the options give them. */
  roles: Map<string, number>;
  holdsTarget: boolean;
  /** The columns that `features` names, if they are here. */
  features: number[];
  /** Columns with no role, outside the longest spectral run. */
  others: number[];
  /** Those of them that hold numbers. */
  numeric: number[];
}

/** `remembered` is what a model knows of its training tables; `inputColumns` are its named features. */
export function readLayout(
  argument: string,
  options: CheckedTableOptions,
  remembered: ColumnRoles = {},
  inputColumns: string[] = [],
): Layout {
  const [, name, path = argument] = existsSync(splitPart(argument)[0]) ? [] : (/^([\w.-]+)=(.+)$/.exec(argument) ?? []);
  const roleNames = [
    ...namedRoles(options).map(([, column]) => column),
    ...(options.specimen ? [] : (remembered.specimen ?? [])),
  ];
  const pastNames = [
    ...targetColumns(remembered),
    remembered.target ?? [],
    remembered.group ?? [],
    inputColumns,
  ].flat();
  const file = new CsvFile(
    path,
    [
      options.id ?? remembered.id ?? 'id',
      ...PATH_COLUMNS,
      CUBE,
      ...roleNames,
      ...pastNames.slice(0, 5),
      ...(options.features ?? []).flatMap((item) => item.split('..')).slice(0, 5),
    ],
    options.samples,
  );
  const present = <Name extends string>(names: readonly Name[]): [Name, number][] =>
    names.map((column): [Name, number] => [column, file.find(column) ?? -1]).filter(([, place]) => place >= 0);

  const roles = new Map(present(roleNames));
  const paths = Object.fromEntries(present(PATH_COLUMNS.filter((column) => !roles.has(column))));
  // "cube" may also head a column that numbers cubes of meat.
  const cubeColumn = present([CUBE, 'spectrum'].filter((column) => !roles.has(column))).find(([, place]) =>
    file.firstRows(ROWS_TO_JUDGE, { notes: [place] }).texts.some((cell) => cell && isCubeFile(pathIn({ file }, cell))),
  )?.[1];
  if (cubeColumn !== undefined) paths.spectrum = cubeColumn;
  const holdsTarget = targetColumns(options).some((column) => roles.has(column));
  const features = holdsTarget || targetColumns(options).length === 0 ? namedFeatures(file, options) : [];
  const namedId = present([options.id ?? remembered.id ?? 'id', 'id'])[0]?.[1];
  const taken = new Set([
    ...roles.values(),
    ...Object.values(paths),
    ...features,
    ...present(pastNames).map(([, place]) => place),
    namedId ?? -1,
  ]);
  const spectra = findSpectralColumns(file.header, taken, file.unit);
  for (const place of spectra[0]?.places ?? []) taken.add(place);

  const free = range(file.header.length).filter((place) => !taken.has(place));
  const { numeric, naming, empty } = judgeColumns(file, free);
  const spare = free.filter((place) => !empty.has(place) && (file.header[place] !== '' || place === 0));
  const holdsInput = spectra.length > 0 || Object.keys(paths).length > 0 || inputColumns.length > 0 || holdsTarget;
  // In a table of sensor readings the numeric columns have a role: they are the input.
  const roleless = spare.filter((place) => holdsInput || !numeric.has(place));
  const sole = roleless.length === 1 && naming.has(roleless[0]) ? roleless[0] : undefined;
  const id = namedId ?? (spare[0] === 0 && file.header[0] === '' ? 0 : sole) ?? paths.photo ?? paths.spectrum;
  const others = spare.filter((place) => place !== id && file.header[place] !== '');
  return {
    file,
    name: name ?? splitPart(path)[1] ?? parse(path).name,
    named: name !== undefined,
    id,
    paths,
    hasCubes: cubeColumn !== undefined,
    spectra,
    roles,
    holdsTarget,
    features,
    others,
    numeric: others.filter((place) => numeric.has(place)),
  };
}

/** A path as a table holds it: relative to the table, with either kind of slash. */
export function pathIn({ file }: Pick<Layout, 'file'>, cell: string): string {
  return cell && resolve(dirname(file.path), cell.replaceAll('\\', '/'));
}

function namedFeatures(file: CsvFile, options: CheckedTableOptions): number[] {
  const { features = [] } = options;
  const place = (name: string): number =>
    file.find(name) ?? fail('MISSING_COLUMN', `there is no feature column "${name}"; ${file.describeColumns()}`);
  const places = features.flatMap((item) => {
    const ends = (file.find(item) === undefined ? item.split('..', 2) : [item]).map(place);
    return range(Math.max(...ends) - Math.min(...ends) + 1).map((offset) => Math.min(...ends) + offset);
  });
  // A score of several terms may be partly made of inputs, as the plum grade is; the dataset's notes then say so.
  const target = options.grading?.terms
    ? undefined
    : targetColumns(options).find((column) => places.includes(file.find(column) ?? -1));
  if (target) fail('INVALID_OPTION', `the features include the target "${target}"; leave it out`);
  return [...new Set(places)];
}

/** Sorts columns by what their first rows hold. A `naming` one could name samples: it is no measurement or category. */
export function judgeColumns(file: CsvFile, places: number[]): Record<'numeric' | 'naming' | 'empty', Set<number>> {
  const kinds = { numeric: new Set<number>(), naming: new Set<number>(), empty: new Set<number>() };
  if (places.length === 0) return kinds;
  const { lines, texts, textNumbers } = file.firstRows(ROWS_TO_JUDGE, { notes: places });
  for (const [index, place] of places.entries()) {
    const filled = lines.map((_, row) => row * places.length + index).filter((cell) => texts[cell] !== '');
    // By distinct values, so that many cells of `NA` do not outvote the numbers.
    const distinct = [...new Map(filled.map((cell) => [texts[cell], textNumbers[cell]])).values()];
    const numbers = distinct.filter(Number.isFinite);
    const varied =
      distinct.length >= Math.min(filled.length, Math.max(FEWEST_NAMES, filled.length / MOST_ROWS_TO_A_NAME));
    if (filled.length === 0) kinds.empty.add(place);
    if (2 * numbers.length > distinct.length) kinds.numeric.add(place);
    if (varied && numbers.every(Number.isInteger)) kinds.naming.add(place);
  }
  return kinds;
}

function namedRoles(options: CheckedTableOptions): [role: string, column: string][] {
  const roles = {
    target: targetColumns(options),
    group: namedColumns(options.group),
    specimen: namedColumns(options.specimen),
    condition: options.condition === undefined ? [] : [options.condition],
    where: conditionsOf(options).map(({ column }) => column),
  };
  return Object.entries(roles).flatMap(([role, columns]) => columns.map((column): [string, string] => [role, column]));
}

/** Fails unless some table has each column that the options name. */
export function checkNamedColumns(layouts: readonly Layout[], options: CheckedTableOptions): void {
  for (const [role, column] of [...namedRoles(options), ['id', options.id]]) {
    if (column === undefined || layouts.some(({ file }) => file.find(column) !== undefined)) continue;
    fail(
      'MISSING_COLUMN',
      `there is no ${role} column "${column}"; ${layouts.map(({ file }) => file.describeColumns()).join('; ')}`,
    );
  }
}
