import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { listed } from '../support/text.js';
import { featuresSpec } from './categories.js';
import { commonSpectrum } from './common-grid.js';
import { Dataset, sortedRows } from './dataset.js';
import type { Table } from './frame.js';
import { gradingOf } from './grading.js';
import { type InputSpec, USUAL_NAME } from './inputs.js';
import { findStacks, joinedSamples, type Stack } from './join.js';
import { checkNamedColumns, judgeColumns, type Layout, readLayout } from './layout.js';
import {
  type CheckedTableOptions,
  type ColumnRoles,
  type TableOptions,
  tableOptions,
  targetColumns,
} from './options.js';
import { withoutPadding } from './padding.js';
import { type Samples, stackSamples } from './samples.js';
import { bind } from './table-samples.js';

const BATCH_ROWS = 4096;
/** Columns searched for replicate groups; a lab table has far fewer. */
const MOST_NOTES = 64;

/** A path, or several. `NAME=FILE` names the input that a table holds. */
export type TablePaths = string | readonly string[];

export function tablePaths(paths: TablePaths): string[] {
  const list = [paths].flat();
  if (list.length === 0 || list.some((path) => typeof path !== 'string'))
    fail('INVALID_OPTION', 'expected the path of a table, or an array of paths');
  return list;
}

export async function readDataset(paths: TablePaths, given: TableOptions = {}): Promise<Dataset> {
  const parsed = checked(tableOptions, given, 'INVALID_OPTION', 'options');
  const notes = new Set<string>();
  const options = { ...parsed, grading: gradingOf(parsed), note: (text: string) => void notes.add(text) };
  const layouts = tablePaths(paths).map((path) => readLayout(path, options));
  checkNamedColumns(layouts, options);
  const groups = findStacks(layouts, options);
  const names = new Set<string>();
  const unused: string[] = [];
  const stacks = groups.map((tables): Stack => {
    const specs = inputsOf(tables, options, groups.length > 1, names);
    const featureTable = specs.some((spec) => spec.kind === 'features') && tables[0].features.length === 0;
    const spareIn = ({ others, numeric }: Layout): number[] => {
      const inputs = new Set(featureTable ? numeric : []);
      return others.filter((place) => !inputs.has(place));
    };
    for (const place of spareIn(tables[0])) unused.push(tables[0].file.header[place]);
    return tables.map((layout) => ({
      layout,
      bindings: specs.map((spec) => bind(spec, layout, options)),
      notes: spareIn(layout).slice(0, MOST_NOTES),
    }));
  });
  if (names.size === 0) {
    const remedy =
      'it takes columns headed by wavelengths, a column "photo", "spectrum" or "cube" of paths, or columns named with --features';
    fail('MISSING_INPUT', `found nothing to learn from: ${remedy}; ${layouts[0].file.describeColumns()}`);
  }
  const [{ file, id }] = layouts;
  const { target, group, specimen, condition, grading } = options;
  const roles = { id: file.header[id ?? -1] || undefined, target, group, specimen, condition, grading };
  const dataset = new Dataset(trimmedSamples(stacks, roles, options), roles, options);
  dataset.notes.push(...notes);
  dataset.notes.unshift(`id: ${id === undefined ? 'the row number' : `column "${file.header[id]}"`}`);
  if (unused.length > 0) dataset.notes.push(`not used as inputs: ${listed(unused)}`);
  return dataset;
}

function allSamples(stacks: Stack[], options: CheckedTableOptions): Samples {
  const batches = [...joinedSamples(stacks, options, BATCH_ROWS)].filter(({ ids }) => ids.length > 0);
  if (batches.length > 0) return stackSamples(batches);
  return fail(
    'TOO_FEW_ROWS',
    `${listed(stacks.flat().map(({ layout }) => layout.file.path))} has no rows ${options.where ? `where ${options.where.join(' and ')}` : 'under its header'}`,
  );
}

/** Spectra with padding are read a second time without it, so that the faults left are those of the bands in use. */
function trimmedSamples(stacks: Stack[], roles: ColumnRoles, options: CheckedTableOptions): Samples {
  const samples = allSamples(stacks, options);
  const trimmed = new Map<InputSpec, InputSpec>();
  for (const { spec, frame } of sortedRows(samples, roles).usable.inputs) {
    const narrower = spec.kind === 'spectrum' && withoutPadding(spec, frame as Table);
    if (!narrower) continue;
    trimmed.set(spec, narrower.spec);
    options.note?.(narrower.note);
  }
  if (trimmed.size === 0) return samples;
  const rebound = (plan: Stack[number]): Stack[number] => ({
    ...plan,
    bindings: plan.bindings.map(({ spec }) => bind(trimmed.get(spec) ?? spec, plan.layout, options)),
  });
  return allSamples(
    stacks.map((stack) => stack.map(rebound)),
    options,
  );
}

function featuresIn(tables: Layout[], name: string): InputSpec {
  const [{ file, features }] = tables;
  const { numeric, empty } = judgeColumns(file, features);
  const cellsOf = (column: string): string[] =>
    tables.flatMap((table) =>
      [...table.file.batches(BATCH_ROWS, { notes: [table.file.find(column) as number] })].flatMap(({ texts }) => texts),
    );
  const columns = features.map((place) => file.header[place]);
  return featuresSpec(
    name,
    columns,
    features.map((place, index) => (numeric.has(place) || empty.has(place) ? null : cellsOf(columns[index]))),
  );
}

/** The inputs that a stack of tables holds. Each gets a name that is not yet among `names`, and is added to them. */
function inputsOf(tables: Layout[], options: CheckedTableOptions, joined: boolean, names: Set<string>): InputSpec[] {
  const [layout] = tables;
  const { file, paths, spectra } = layout;
  const besideTarget = joined && !layout.holdsTarget && targetColumns(options).length > 0;
  const claim = (...wishes: string[]): string => {
    const name =
      wishes.find((wish) => !names.has(wish)) ??
      fail('BAD_TABLE', `two inputs would be named "${wishes[0]}"; name one with NAME=${file.path}`);
    names.add(name);
    return name;
  };
  const specs: InputSpec[] = [];

  // Several runs, such as `Mean 1..18` and `SD 1..18`, are a sensor's statistics rather than one spectrum.
  if (besideTarget && spectra.length !== 1 && paths.photo === undefined && paths.spectrum === undefined) {
    const places = [...(spectra[0]?.places ?? []), ...layout.numeric].sort((a, b) => a - b);
    return places.length > 0
      ? [
          featuresSpec(
            claim(layout.name),
            places.map((place) => file.header[place]),
          ),
        ]
      : [];
  }
  if (spectra.length > 1 && spectra[0].places.length === spectra[1].places.length) {
    const runs = spectra.map(({ places }) => `${file.header[places[0]]}..${file.header[places.at(-1) ?? 0]}`);
    fail(
      'BAD_TABLE',
      `${file.path} has several runs of columns that could be the spectrum (${listed(runs)}); name all but one with --features, or split the table`,
    );
  }
  const spectrum = commonSpectrum(tables, options, () =>
    layout.named || besideTarget ? claim(layout.name) : claim(USUAL_NAME.spectrum, layout.name),
  );
  if (spectrum) specs.push(spectrum);
  if (paths.photo !== undefined)
    specs.push({
      kind: 'photo',
      name: layout.named && !spectrum ? claim(layout.name) : claim(USUAL_NAME.photo, layout.name),
    });
  if (layout.features.length > 0) specs.push(featuresIn(tables, claim(USUAL_NAME.features, layout.name)));
  return specs;
}
