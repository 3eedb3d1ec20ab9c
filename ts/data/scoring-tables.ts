// Files to score, as batches of samples with the inputs that a model needs.
import { fail, SpectrogradeError } from '../support/errors.js';
import { listed } from '../support/text.js';
import { areLooseFiles, fileSamples } from './file-samples.js';
import { asDisposable } from './free.js';
import type { InputSpec } from './inputs.js';
import { findStacks, joinedSamples, type Stack } from './join.js';
import { checkNamedColumns, type Layout, readLayout } from './layout.js';
import { type CheckedTableOptions, type ColumnRoles, namedColumns, targetColumns } from './options.js';
import type { Samples } from './samples.js';
import { type Binding, bind } from './table-samples.js';

export interface ScoringSource {
  batches: Iterable<Samples>;
  /** The specimen columns, if the tables have them. */
  specimen: string[];
}

export function scoringFiles(
  paths: string[],
  specs: InputSpec[],
  roles: ColumnRoles,
  options: CheckedTableOptions,
  batchRows: number,
): ScoringSource {
  const columns = namedColumns(options.specimen ?? roles.specimen);
  const perScan = `the files lack the specimen columns (${listed(columns)}), so each scan gets its own result`;
  if (areLooseFiles(paths, specs, { ...options, specimen: columns })) {
    if (columns.length > 0) options.note?.(perScan);
    return { batches: fileSamples(paths, specs, options, batchRows), specimen: [] };
  }
  const inputColumns = specs.flatMap((spec) => (spec.kind === 'features' ? spec.columns : []));
  const layouts = paths.map((path) => readLayout(path, options, roles, inputColumns));
  checkNamedColumns(layouts, options);
  const all = planStacks(layouts, specs, options);
  const stacks = all.filter(([{ layout, bindings }]) => bindings.length > 0 || layout.roles.size > 0);
  for (const { layout } of all.filter((stack) => !stacks.includes(stack)).flat())
    options.note?.(`${layout.file.path} is not used: the model needs nothing from it`);
  const hasSpecimens = columns.every((column) =>
    stacks.some((stack) => stack.every(({ layout }) => layout.roles.has(column))),
  );
  if (!hasSpecimens) options.note?.(perScan);
  const batches = joinedSamples(stacks, options, batchRows);
  // In a join, a batch may be made of the table that is held.
  return { batches: stacks.length === 1 ? asDisposable(batches) : batches, specimen: hasSpecimens ? columns : [] };
}

function planStacks(layouts: Layout[], specs: InputSpec[], options: CheckedTableOptions): Stack[] {
  const attempt = (spec: InputSpec, layout: Layout): Binding | SpectrogradeError => {
    try {
      return bind(spec, layout, options);
    } catch (error) {
      if (error instanceof SpectrogradeError) return error;
      throw error;
    }
  };
  const fits = (spec: InputSpec, layout: Layout): boolean => !(attempt(spec, layout) instanceof Error);
  const plan = (layout: Layout, own: InputSpec[]): Stack[number] => ({
    layout,
    bindings: own.map((spec) => bind(spec, layout, options)),
    notes: [],
  });
  const oneOfEachKind = new Set(specs.map(({ kind }) => kind)).size === specs.length;
  const complete = (layout: Layout): boolean =>
    specs.every((spec) => fits(spec, layout)) && targetColumns(options).every((column) => layout.roles.has(column));
  if (oneOfEachKind && layouts.every(complete)) return [layouts.map((layout) => plan(layout, specs))];

  const groups = findStacks(layouts, options);
  const homes = specs.map((spec) => {
    const able = groups.filter(([layout]) => fits(spec, layout));
    const rivals = specs.filter(
      (other) => other.kind === spec.kind && other.kind !== 'features' && able.some(([layout]) => fits(other, layout)),
    );
    const home =
      able.find(([{ name }]) => name === spec.name) ?? (able.length === 1 && rivals.length <= 1 ? able[0] : undefined);
    if (home) return home;
    if (able.length > 0) {
      fail(
        'MISSING_INPUT',
        `cannot tell which table holds the input "${spec.name}" (${listed(able.map(([{ file }]) => file.path))}); write it as ${spec.name}=FILE`,
      );
    }
    const errors = groups.map(([layout]) => attempt(spec, layout) as SpectrogradeError);
    throw errors.find(({ code }) => code !== 'MISSING_COLUMN') ?? errors[0];
  });
  return groups.map((group) =>
    group.map((layout) =>
      plan(
        layout,
        specs.filter((_, index) => homes[index] === group),
      ),
    ),
  );
}
