import { z } from 'zod';
import { RANGES_PATTERN, SPAN_PATTERN } from './axis.js';
import { type GradeRule, type Grading, gradingColumns } from './grading.js';

const name = z.string().min(1);

/** `a,b` as typed on a command line, or an array. */
const names = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(z.coerce.string().trim().min(1)).min(1),
);

export const targetOptions = {
  task: z.enum(['classify', 'regress']).optional(),
  classes: names.optional(),
  cut: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(',').map((cut) => Number(cut.trim() || Number.NaN)) : value),
      z.array(z.number()).min(1),
    )
    .optional(),
  gradeRule: z.custom<string | GradeRule>().optional(),
};

export const axisOptions = {
  axis: z.string().regex(SPAN_PATTERN, 'expected FIRST:LAST, such as 850:1048').optional(),
  unit: z.enum(['nm', 'cm-1']).optional(),
  range: z.string().regex(RANGES_PATTERN, 'expected FROM:TO[,FROM:TO], such as 900:1350,1400:1600').optional(),
};

export const cubeOptions = {
  white: name.optional(),
  dark: name.optional(),
  background: z
    .preprocess(
      (value) => (typeof value === 'string' && /^-?[\d.]+$/.test(value) ? Number(value) : value),
      z.union([z.enum(['auto', 'none']), z.number()], 'expected auto, none or a number'),
    )
    .optional(),
};

export const tableOptions = z.strictObject({
  target: name.optional(),
  id: name.optional(),
  join: z.enum(['id', 'row']).optional(),
  samples: z.enum(['rows', 'columns']).optional(),
  group: names.optional(),
  specimen: names.optional(),
  condition: name.optional(),
  features: names.optional(),
  where: z
    .preprocess(
      (value) => (typeof value === 'string' ? [value] : value),
      z.array(z.string().regex(/^[^=]+=/, 'expected COLUMN=VALUE')),
    )
    .optional(),
  ...cubeOptions,
  ...axisOptions,
  ...targetOptions,
});

export type CheckedTableOptions = z.output<typeof tableOptions> & {
  grading?: Grading;
  /** Told of what is passed over or changed as the rows are read. */
  note?: (text: string) => void;
};

/** How tables become samples; docs/data.md gives the rules. Lists are arrays, or comma-separated as in the CLI. */
export interface TableOptions
  extends Omit<z.output<typeof tableOptions>, 'group' | 'specimen' | 'features' | 'where' | 'classes' | 'cut'> {
  /** The columns whose values mark rows to keep in one fold, or `none`. */
  group?: string | string[];
  /** The columns whose values mark scans of one specimen, which give one result. */
  specimen?: string | string[];
  /** Makes ordered grades of a numeric target. */
  cut?: string | number[];
  /** Columns of the target's table to use as the input `sensor`. `FIRST..LAST` is a span. */
  features?: string | string[];
  /** `COLUMN=VALUE`: use only the rows that match. */
  where?: string | string[];
  /** The classes, in their order. */
  classes?: string | (string | number)[];
}

/** The columns that played a part in training, which a model remembers so that scoring reads tables the same way. */
export interface ColumnRoles {
  id?: string;
  target?: string;
  group?: string[];
  specimen?: string[];
  condition?: string;
  /** The classes that a label image's values 1, 2 and so on stand for. */
  labels?: string[];
  /** With it, `target` is the name of the grades, and the rule names the columns. */
  grading?: Grading;
}

/** The columns of `group` or `specimen`, which may be the word `none`. */
export function namedColumns(names: string[] = []): string[] {
  return names.length === 1 && names[0] === 'none' ? [] : names;
}

/** The columns that the target is read or worked out from. */
export function targetColumns({ target, grading }: ColumnRoles): string[] {
  return grading ? gradingColumns(grading) : target === undefined ? [] : [target];
}

export function conditionsOf({ where = [] }: CheckedTableOptions): { column: string; value: string }[] {
  return where.map((text) => ({
    column: text.slice(0, text.indexOf('=')).trim(),
    value: text.slice(text.indexOf('=') + 1).trim(),
  }));
}
