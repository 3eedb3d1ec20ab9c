import { fail, raise } from '../support/errors.js';
import { extent, numbered, range } from '../support/lists.js';
import { counted, folded, listed } from '../support/text.js';
import { describeAxis } from './axis.js';
import { describeGrading, withGrades } from './grading.js';
import type { InputSpec } from './inputs.js';
import { type ColumnRoles, namedColumns, targetColumns } from './options.js';
import { type Column, columnOf, cubesOf, isPainted, type Samples, takeSamples } from './samples.js';
import { withScales } from './scale.js';
import { keysOf, oneTargetEach } from './specimens.js';
import { readTarget, type Target, type Task } from './target.js';

/** Samples with ids, named inputs, and optionally a target and groups. Photos stay on disk until a step needs them. */
export class Dataset {
  /** @internal */
  readonly samples: Samples;
  readonly roles: ColumnRoles;
  /** Absent too when it is label images, whose pixels `train` and `evaluate` read. */
  readonly target?: Target;
  /** Each sample's group. Absent when none was named, and `train` then looks for groups itself. */
  readonly groups?: number[];
  /** Each sample's specimen, when scans are to give one result. */
  readonly specimens?: number[];
  /** Each sample's condition, such as fresh or frozen. */
  readonly conditions?: number[];
  /** @internal For pixels: what their groups are, and why a figure from them may be too good. */
  readonly grouping?: { unit: string; caveat?: string; whyNoEstimate?: string };
  /** What was taken as what, and what was left out. */
  readonly notes: string[];

  /** @internal Leaves out the samples with unmatched ids or blank targets, and fails on any other fault. */
  constructor(given: Samples, named: ColumnRoles, options: { task?: Task; classes?: string[] }) {
    const { grading } = named;
    const { all, roles, unmatched, unlabelled, usable } = sortedRows(given, named);
    this.samples = usable;
    const fault = this.samples.faults.find(Boolean);
    if (fault) raise(fault);
    if (this.size === 0) {
      const reason = all.faults[unmatched[0]]?.message ?? `"${roles.target}" is blank in every row`;
      fail('TOO_FEW_ROWS', `no row is left to use: ${reason}`);
    }

    this.samples = withScales(usable, roles.target !== undefined);
    this.roles = { ...roles, group: namedColumns(roles.group), specimen: namedColumns(roles.specimen) };
    const target = roles.target === undefined ? undefined : columnOf(this.samples, roles.target);
    const painted = target && isPainted(this.samples);
    const plain = painted ? cubesOf(this.samples)?.sources.findIndex(({ labels }) => !labels) : undefined;
    if (target && plain !== undefined && plain >= 0)
      fail(
        'BAD_TARGET',
        `${target.placeOf(plain)}: "${target.name}" holds "${target.texts[plain]}" where other rows name a label image`,
      );
    if (painted) this.roles.labels = options.classes;
    else if (target) this.target = readTarget(target, grading ?? options);
    if (roles.condition) this.conditions = numberedBy(this.samples, [roles.condition]);
    if (roles.group) this.groups = numberedBy(this.samples, namedColumns(roles.group));
    if (this.roles.specimen?.length) this.specimens = numberedBy(this.samples, this.roles.specimen);
    const check = oneTargetEach();
    if (target && !painted) this.specimens?.forEach((specimen, row) => void check(specimen, target, row));

    const leftOutNote = (rows: number[], reason: string): string[] =>
      rows.length === 0
        ? []
        : [
            `left out ${counted(rows.length, 'row')} ${reason}: ${listed(
              rows.map((row) => all.ids[row] || all.placeOf(row)),
              20,
            )}`,
          ];
    this.notes = [
      ...this.inputs.map(describeInput),
      ...(grading ? [describeGrading(grading), ...circularity(this.inputs, roles)] : []),
      ...(this.target ? [describeTarget(this.target)] : []),
      ...(painted ? [`target "${target.name}": label images`] : []),
      ...(this.specimens ? [`specimens: ${new Set(this.specimens).size}, from ${counted(this.size, 'scan')}`] : []),
      ...leftOutNote(unmatched, 'whose id is not in every table'),
      ...leftOutNote(unlabelled, 'with a blank target'),
    ];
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

interface SortedRows {
  /** With their grades. */
  all: Samples;
  roles: ColumnRoles;
  unmatched: number[];
  unlabelled: number[];
  /** The other rows. */
  usable: Samples;
}

/** @internal */
export function sortedRows(given: Samples, named: ColumnRoles): SortedRows {
  const { grading } = named;
  const all = grading ? withGrades(given, grading) : given;
  const roles = { ...named, target: grading?.name ?? named.target };
  const blank = roles.target === undefined ? undefined : columnOf(all, roles.target)?.texts;
  const [unmatched, unlabelled, others]: number[][] = [[], [], []];
  for (let row = 0; row < all.ids.length; row++) {
    const code = all.faults[row]?.code;
    (code === 'UNMATCHED_ID' ? unmatched : blank?.[row] === '' && code !== 'BAD_TABLE' ? unlabelled : others).push(row);
  }
  const usable = takeSamples(all, others);
  return { all, roles, unmatched, unlabelled, usable };
}

/** Numbers the rows by their values in these columns. With none, each row is by itself. */
function numberedBy(samples: Samples, names: string[]): number[] {
  for (const { name, texts, placeOf } of names.map((name) => columnOf(samples, name) as Column)) {
    if (texts.includes(''))
      fail('BAD_CELL', `${placeOf(texts.indexOf(''))}: "${name}" is blank, so the row has no group; fill it in`);
  }
  return names.length > 0 ? numbered(keysOf(samples, names)) : range(samples.ids.length);
}

function circularity(inputs: InputSpec[], roles: ColumnRoles): string[] {
  const features = inputs.flatMap((spec) => (spec.kind === 'features' ? spec.columns.map(folded) : []));
  const both = targetColumns(roles).filter((column) => features.includes(folded(column)));
  return both.length > 0
    ? [`the grade is partly made of the inputs ${listed(both)}, so part of any accuracy is only arithmetic`]
    : [];
}

/** @internal */
export function describeInput(spec: InputSpec): string {
  if (spec.kind === 'photo') return `input "${spec.name}": photos`;
  if (spec.kind === 'features') {
    const columns = spec.columns.map((name, column) => (spec.categories?.[column] ? `${name} as text` : name));
    return `input "${spec.name}": ${counted(columns.length, 'column')} (${listed(columns, spec.categories ? 30 : 5)})`;
  }
  const calibrated = spec.references.length > 0 ? `, calibrated by ${spec.references.join(' and ')}` : '';
  return `input "${spec.name}": ${describeAxis(spec.axis, spec.unit)}${spec.quantity ? `, ${spec.quantity}` : ''}${spec.background === undefined ? '' : ', from cubes'}${calibrated}`;
}

function describeTarget({ name, task, classes, values, ordered }: Target): string {
  if (task === 'regress') return `target "${name}": ${values.length} numbers from ${extent(values).join(' to ')}`;
  const counts = classes.map(() => 0);
  values.forEach((place) => void counts[place]++);
  const sizes = classes.map((label, place) => `${label} (${counts[place]})`);
  return `target "${name}": ${ordered ? 'ordered ' : ''}classes ${listed(sizes, 20)}`;
}
