// Several tables as one run of samples: stacked where they continue each other, joined where they describe the same samples.
import { type Fault, fail } from '../support/errors.js';
import { concatenated, range, sameItems } from '../support/lists.js';
import { folded, listed } from '../support/text.js';
import { isIndex } from './axis.js';
import type { Layout } from './layout.js';
import { type CheckedTableOptions, conditionsOf } from './options.js';
import { firstPlace } from './places.js';
import { type Column, columnOf, type Samples, stackSamples, takeSamples } from './samples.js';
import { type TablePlan, tableSamples } from './table-samples.js';

const SCAN_ROWS = 65_536;

/** Tables that are read one after the other. */
export type Stack = TablePlan[];

function idsOf({ file, id }: Layout): string[] {
  return id === undefined
    ? []
    : concatenated(Array.from(file.batches(SCAN_ROWS, { notes: [id] }), (batch) => batch.texts)).filter(Boolean);
}

function isRowNumbers(layout: Layout): boolean {
  return layout.file.header[layout.id ?? -1] === '' && isIndex(idsOf(layout).map(Number));
}

function headingsOf({ file }: Layout, without: readonly number[] = []): string[] {
  const dropped = new Set(without);
  return file.header.flatMap((name, place) => (dropped.has(place) ? [] : folded(name))).sort();
}

/** Whether two tables have the same columns but for the wavelengths of their spectra. */
function differInGrid(a: Layout, b: Layout): boolean {
  return (
    [a, b].every(({ spectra }) => spectra.length === 1 && !isIndex(spectra[0].header)) &&
    !sameItems(headingsOf(a), headingsOf(b)) &&
    sameItems(headingsOf(a, a.spectra[0].places), headingsOf(b, b.spectra[0].places))
  );
}

/** Puts together the tables that have the same columns, on any grid of wavelengths, and no id in common. */
export function findStacks(layouts: readonly Layout[], options: CheckedTableOptions): Layout[][] {
  const stacks: { layouts: Layout[]; ids?: Set<string> }[] = [];
  for (const layout of layouts) {
    const alike = stacks.filter(
      ({ layouts: [first] }) =>
        (sameItems(headingsOf(first), headingsOf(layout)) || differInGrid(first, layout)) &&
        (!(first.named || layout.named) || first.name === layout.name),
    );
    // A blank-headed column is a data frame's row numbers, which start again in every file. But on another grid
    // the table may be a second instrument's, and then they are all that shows it.
    const hasIds =
      layout.file.header[layout.id ?? -1] ||
      (alike.every(({ layouts: [first] }) => differInGrid(first, layout)) &&
        !(layout.holdsTarget && isRowNumbers(layout)));
    const ids = alike.length > 0 && hasIds ? idsOf(layout) : [];
    const stack = alike.find((stack) => {
      stack.ids ??= new Set(idsOf(stack.layouts[0]));
      const common = ids.filter((id) => stack.ids?.has(id));
      if (
        common.length > 0 &&
        2 * common.length < Math.min(ids.length, stack.ids.size) &&
        layout.holdsTarget &&
        options.join !== 'row'
      ) {
        const both = `${stack.layouts[0].file.path} and ${layout.file.path}`;
        fail(
          'BAD_TABLE',
          `${both} continue each other but both have the ids ${listed(common, 5)}; remove or rename those in one`,
        );
      }
      return options.join !== 'row' && common.length === 0;
    });
    for (const id of ids) stack?.ids?.add(id);
    if (stack) stack.layouts.push(layout);
    else stacks.push({ layouts: [layout] });
  }
  return stacks.map((stack) => stack.layouts);
}

function* stackedSamples(stack: Stack, options: CheckedTableOptions, batchRows: number): Generator<Samples> {
  let rows = 0;
  for (const plan of stack) {
    for (const batch of tableSamples(plan, options, batchRows, rows + 1)) {
      rows += batch.ids.length;
      yield batch;
    }
  }
}

function nameOf(stack: Stack): string {
  return stack.map(({ layout }) => layout.file.path).join(' + ');
}

/** The stack whose rows become the samples: the one that repeats ids, or else the first with an input. */
function chooseLeader(stacks: Stack[], options: CheckedTableOptions): Stack {
  const first = stacks.find(([{ bindings }]) => bindings.length > 0) ?? stacks[0];
  if (stacks.length === 1 || options.join === 'row') return first;
  const numbered = stacks.filter((stack) => stack.some(({ layout }) => isRowNumbers(layout)));
  if (numbered.length === stacks.length) {
    fail(
      'MISSING_COLUMN',
      `the first column of ${nameOf(stacks[0])} only counts its rows; name the column to join on with --id, or pair rows in order with --join row`,
    );
  }
  const unkeyed = stacks.find((stack) => stack.some(({ layout }) => layout.id === undefined));
  if (unkeyed) {
    fail(
      'MISSING_COLUMN',
      `${nameOf(unkeyed)} has no id column to join on; add one, name it with --id, or pair rows in order with --join row`,
    );
  }
  const repeatIn = (stack: Stack): { stack: Stack; text: string }[] => {
    const seen = new Set<string>();
    const id = concatenated(stack.map(({ layout }) => idsOf(layout))).find((id) => seen.size === seen.add(id).size);
    return id === undefined ? [] : [{ stack, text: `${nameOf(stack)} repeats "${id}"` }];
  };
  // The first is often far the longest, and leads whether it repeats ids or not.
  const elsewhere = stacks.map((stack) => (stack === first ? [] : repeatIn(stack)));
  if (elsewhere.flat().length === 0) return first;
  const repeats = stacks.flatMap((stack, index) => (stack === first ? repeatIn(first) : elsewhere[index]));
  if (repeats.length > 1)
    fail(
      'BAD_TABLE',
      `only one of the tables to join may repeat an id, but ${repeats.map(({ text }) => text).join(' and ')}`,
    );
  return repeats[0].stack;
}

/** One sample for each row of the leading table, in its order, then one with a fault for each id that it lacks. */
export function* joinedSamples(stacks: Stack[], options: CheckedTableOptions, batchRows: number): Generator<Samples> {
  const leader = chooseLeader(stacks, options);
  const held = stacks.map((stack) => (stack === leader ? undefined : holdStack(stack, options)));
  const byRow = options.join === 'row';
  let count = 0;
  let template: Samples | undefined;

  const join = (own: Samples, keys: string[], ownRowsExist: boolean): Samples => {
    const parts = stacks.map((stack, index) => {
      const other = held[index];
      const rows = other
        ? keys.map((key) => other.rowOf.get(key) ?? -1)
        : keys.map((_, row) => (ownRowsExist ? row : -1));
      if (other) for (const row of rows) if (row >= 0) other.isUsed[row] = 1;
      return { stack, rows, samples: takeSamples(other?.samples ?? own, rows) };
    });
    const placeOf = ownRowsExist ? own.placeOf : firstPlace(parts.map(({ samples }) => samples.placeOf));
    const faults = keys.map((key, row): Fault | undefined => {
      let fault: Fault | undefined;
      for (const { stack, rows, samples } of parts) {
        if (rows[row] < 0 && byRow)
          fail('BAD_TABLE', `--join row needs tables of one length, but ${nameOf(stack)} has no row ${key}`);
        if (rows[row] < 0)
          return { code: 'UNMATCHED_ID', message: `${placeOf(row)}: id "${key}" is not in ${nameOf(stack)}` };
        fault ??= samples.faults[row];
      }
      return fault;
    });
    const columns = mergeColumns(
      parts.flatMap(({ samples }) => samples.columns),
      options.target,
    );
    return {
      ids: byRow ? own.ids : keys,
      placeOf,
      faults,
      inputs: parts.flatMap(({ samples }) => samples.inputs),
      columns,
    };
  };

  for (const batch of stackedSamples(leader, options, batchRows)) {
    template = batch;
    const keys = byRow ? batch.ids.map((_, row) => String(count + row + 1)) : batch.ids;
    count += keys.length;
    yield matching(stacks.length === 1 ? batch : join(batch, keys, true), options);
  }
  const unused = [
    ...new Set(held.flatMap((other) => (other ? other.keys.filter((_, row) => !other.isUsed[row]) : []))),
  ];
  if (unused.length > 0) yield matching(join(template ?? noRows(leader), unused, false), options);
}

function noRows(stack: Stack): never {
  return fail('TOO_FEW_ROWS', `${nameOf(stack)} has no rows under its header`);
}

function holdStack(
  stack: Stack,
  options: CheckedTableOptions,
): { samples: Samples; keys: string[]; rowOf: Map<string, number>; isUsed: Uint8Array } {
  const batches = [...stackedSamples(stack, options, SCAN_ROWS)];
  const samples = batches.length > 0 ? stackSamples(batches) : noRows(stack);
  // A row without an id can match nothing, and is known by its place.
  const keys = samples.ids.map((id, row) => (options.join === 'row' ? String(row + 1) : id || samples.placeOf(row)));
  const rowOf = new Map<string, number>();
  for (let row = 0; row < keys.length; row++) rowOf.set(keys[row], row);
  return { samples, keys, rowOf, isUsed: new Uint8Array(keys.length) };
}

/** Keeps the first column of each name. Tables that disagree on the target are not describing the same samples. */
function mergeColumns(columns: Column[], target: string | undefined): Column[] {
  const [first, ...more] = columns.filter(({ name }) => name === target);
  for (const other of more) {
    const differs = (text: string, row: number): boolean =>
      text !== '' &&
      other.texts[row] !== '' &&
      folded(text) !== folded(other.texts[row]) &&
      first.numbers[row] !== other.numbers[row];
    const row = first.texts.findIndex(differs);
    if (row < 0) continue;
    const clash = `"${first.texts[row]}" in ${first.placeOf(row)} and "${other.texts[row]}" in ${other.placeOf(row)}`;
    fail(
      'BAD_TABLE',
      `the tables share ids, so they are joined, but one id has ${target} ${clash}; to stack them, make the ids distinct`,
    );
  }
  return columns.filter((column, index) => columns.findIndex(({ name }) => name === column.name) === index);
}

export function matching(samples: Samples, options: CheckedTableOptions): Samples {
  if (!options.where) return samples;
  let rows = range(samples.ids.length);
  for (const { column, value } of conditionsOf(options)) {
    const { texts, numbers, placeOf } =
      columnOf(samples, column) ?? fail('MISSING_COLUMN', `one of the tables has no column "${column}" for --where`);
    // A row whose cells are out of line, or that this column's table lacks, cannot be judged, so it stays to be reported.
    rows = rows.filter(
      (row) =>
        folded(texts[row]) === folded(value) ||
        (value !== '' && numbers[row] === Number(value)) ||
        samples.faults[row]?.code === 'BAD_TABLE' ||
        (samples.faults[row]?.code === 'UNMATCHED_ID' && placeOf(row) === ''),
    );
  }
  return takeSamples(samples, rows);
}
