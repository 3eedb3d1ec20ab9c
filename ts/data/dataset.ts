import { fail, raise } from '../support/errors.js';
import { numbered, range } from '../support/lists.js';
import { counted, folded, listed } from '../support/text.js';
import { describeAxis } from './axis.js';
import type { InputSpec } from './inputs.js';
import { type ColumnRoles, groupColumns } from './options.js';
import { type Column, columnOf, type Samples, takeSamples } from './samples.js';
import { readTarget, type Target, type Task } from './target.js';

/** Samples with ids, named inputs, and optionally a target and groups. Photos stay on disk until a step needs them. */
export class Dataset {
  /** @internal */
  readonly samples: Samples;
  readonly roles: ColumnRoles;
  readonly target?: Target;
  /** Each sample's group. Absent when none was named, and `train` then looks for groups itself. */
  readonly groups?: number[];
  /** What was taken as what, and what was left out. */
  readonly notes: string[] = [];

  /** @internal Leaves out the samples with unmatched ids or blank targets, and fails on any other fault. */
  constructor(all: Samples, roles: ColumnRoles, options: { task?: Task; classes?: string[] }) {
    const blank = roles.target === undefined ? undefined : columnOf(all, roles.target)?.texts;
    const rows = range(all.ids.length);
    const unmatched = rows.filter((row) => all.faults[row]?.code === 'UNMATCHED_ID');
    const unlabelled = rows.filter(
      (row) => blank?.[row] === '' && !['UNMATCHED_ID', 'BAD_TABLE'].includes(all.faults[row]?.code ?? ''),
    );
    const leftOut = new Set([...unmatched, ...unlabelled]);
    this.samples = takeSamples(
      all,
      rows.filter((row) => !leftOut.has(row)),
    );
    for (const fault of this.samples.faults) if (fault) raise(fault);
    if (this.size === 0) {
      const reason = all.faults[unmatched[0]]?.message ?? `"${roles.target}" is blank in every row`;
      fail('TOO_FEW_ROWS', `no row is left to use: ${reason}`);
    }

    this.roles = { ...roles, group: groupColumns(roles) };
    const column = (name: string): Column => columnOf(this.samples, name) as Column;
    if (roles.target !== undefined) this.target = readTarget(column(roles.target), options);
    if (roles.group) this.groups = groupsOf(groupColumns(roles).map(column), this.size);

    this.notes.push(...this.inputs.map(describeInput));
    if (this.target) this.notes.push(describeTarget(this.target));
    for (const [reason, rows] of [
      ['whose id is not in every table', unmatched],
      ['with a blank target', unlabelled],
    ] as const) {
      if (rows.length > 0)
        this.notes.push(
          `left out ${counted(rows.length, 'row')} ${reason}: ${listed(
            rows.map((row) => all.ids[row] || all.places[row]),
            20,
          )}`,
        );
    }
  }

  get size(): number {
    return this.samples.ids.length;
  }

  get ids(): string[] {
    return this.samples.ids;
  }

  get inputs(): InputSpec[] {
    return this.samples.inputs.map(({ spec }) => spec);
  }
}

/** With no columns, each row is its own group. */
function groupsOf(columns: Column[], size: number): number[] {
  for (const { name, texts, places } of columns) {
    if (texts.includes(''))
      fail('BAD_CELL', `${places[texts.indexOf('')]}: the group column "${name}" is blank; fill it in`);
  }
  return numbered(
    range(size).map((row) =>
      columns.length > 0 ? JSON.stringify(columns.map(({ texts }) => folded(texts[row]))) : row,
    ),
  );
}

function describeInput(spec: InputSpec): string {
  if (spec.kind === 'photo') return `input "${spec.name}": photos`;
  if (spec.kind === 'features')
    return `input "${spec.name}": ${counted(spec.columns.length, 'column')} (${listed(spec.columns, 5)})`;
  const calibrated = spec.references.length > 0 ? `, calibrated by ${spec.references.join(' and ')}` : '';
  return `input "${spec.name}": ${describeAxis(spec.axis, spec.unit)}${calibrated}`;
}

function describeTarget({ name, task, classes, values, ordered }: Target): string {
  if (task === 'regress')
    return `target "${name}": ${values.length} numbers from ${values.reduce((a, b) => Math.min(a, b))} to ${values.reduce((a, b) => Math.max(a, b))}`;
  const sizes = classes.map((label, place) => `${label} (${values.filter((value) => value === place).length})`);
  return `target "${name}": ${ordered ? 'ordered ' : ''}classes ${listed(sizes, 20)}`;
}
