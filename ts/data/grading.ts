// Ordered grades from numeric columns, by a rule that is data.
import { z } from 'zod';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { readJson } from '../support/files.js';
import { range, sum } from '../support/lists.js';
import { type Column, columnOf, type Samples } from './samples.js';
import { numbersOf } from './target.js';

/** Milligrams of nitrogen in a millimole, times 100 g: GB 5009.228-2016. */
const TVB_N_FACTOR = 14 * 100;

const column = z.string().min(1);
const columnOrConstant = z.union([column, z.number()]);

const ruleSchema = z
  .strictObject({
    name: column.optional(),
    /** The score is one of these three; with none, it is the target column. */
    column: column.optional(),
    titration: z
      .strictObject({
        sample: column,
        blank: columnOrConstant,
        concentration: columnOrConstant,
        mass: columnOrConstant,
      })
      .optional(),
    terms: z
      .array(
        z
          .strictObject({ column, weight: z.number(), min: z.number(), max: z.number() })
          .refine(({ min, max }) => min < max, 'expected min below max'),
      )
      .min(1)
      .optional(),
    cuts: z
      .array(z.strictObject({ at: z.number(), equal: z.enum(['above', 'below']) }))
      .min(1)
      .max(99)
      .refine(
        (cuts) => cuts.every(({ at }, place) => place === 0 || at > cuts[place - 1].at),
        'expected ascending cuts',
      ),
    classes: z.array(z.string().trim().min(1)).optional(),
  })
  .refine(
    ({ column, titration, terms }) => [column, titration, terms].filter(Boolean).length <= 1,
    'expected only one of column, titration and terms',
  );

export type GradeRule = z.output<typeof ruleSchema>;

/** A rule with its score, name and classes settled. */
export type Grading = GradeRule & { name: string; classes: string[] };

export interface GradingOptions {
  target?: string;
  cut?: number[];
  gradeRule?: string | GradeRule;
  classes?: string[];
  task?: string;
}

export function gradingOf({ target, cut, gradeRule, classes, task }: GradingOptions): Grading | undefined {
  if (!cut && !gradeRule) return undefined;
  if (cut && gradeRule) fail('INVALID_OPTION', 'give either cut or a grade rule, not both');
  if (task === 'regress') fail('INVALID_OPTION', 'grades are classes, so the task cannot be "regress"');
  // "Below 15, 15 to 20, above 20": the top grade begins above its cut, and any other at it.
  const cuts = cut?.map((at, place) => ({ at, equal: place > 0 && place === cut.length - 1 ? 'below' : 'above' }));
  const given = typeof gradeRule === 'string' ? readJson(gradeRule, 'INVALID_OPTION') : (gradeRule ?? { cuts });
  const rule = checked(
    ruleSchema,
    given,
    'INVALID_OPTION',
    typeof gradeRule === 'string' ? `${gradeRule}: rule` : 'rule',
  );
  const scored = rule.column ?? rule.titration ?? rule.terms;
  if (!scored && target === undefined)
    fail('INVALID_OPTION', 'the cuts need a column of numbers; name it with --target');
  const names = classes ?? rule.classes ?? spansOf(rule);
  if (names.length !== rule.cuts.length + 1)
    fail(
      'INVALID_OPTION',
      `${rule.cuts.length} cuts make ${rule.cuts.length + 1} classes, and ${names.length} are named`,
    );
  return { ...rule, ...(scored ? {} : { column: target }), name: target ?? rule.name ?? 'grade', classes: names };
}

function spansOf({ cuts }: GradeRule): string[] {
  const [first, last] = [cuts[0], cuts[cuts.length - 1]];
  const between = cuts.slice(1).map(({ at }, place) => `${cuts[place].at} to ${at}`);
  return [
    `${first.equal === 'above' ? 'below' : 'up to'} ${first.at}`,
    ...between,
    `${last.equal === 'above' ? 'from' : 'above'} ${last.at}`,
  ];
}

export function describeGrading({ cuts, classes }: Grading): string {
  const chain = cuts.map(
    ({ at, equal }, place) => `${equal === 'above' ? `< ${at} <=` : `<= ${at} <`} "${classes[place + 1]}"`,
  );
  return `grades: "${classes[0]}" ${chain.join(' ')}`;
}

export function gradingColumns({ column, titration, terms }: GradeRule): string[] {
  const named = [column, ...Object.values(titration ?? {}), ...(terms ?? []).map((term) => term.column)];
  return [...new Set(named.filter((name) => typeof name === 'string'))];
}

/** The samples with their grades as the column `grading.name`, which is blank where a cell that it needs is. */
export function withGrades(samples: Samples, grading: Grading): Samples {
  const sources = gradingColumns(grading).map(
    (name) => columnOf(samples, name) ?? fail('MISSING_COLUMN', `the grade rule needs the column "${name}"`),
  );
  const usable = (row: number): boolean =>
    sources.every(({ texts }) => texts[row] !== '') && samples.faults[row]?.code !== 'BAD_TABLE';
  const values = new Map(
    sources.map((source) => [
      source.name,
      numbersOf({ ...source, numbers: source.numbers.map((number, row) => (usable(row) ? number : 0)) }),
    ]),
  );
  const [{ placeOf }] = sources;
  const texts = range(samples.ids.length).map((row) => {
    if (!usable(row)) return '';
    const score = scoreOf(grading, (source) =>
      typeof source === 'number' ? source : (values.get(source) as Float64Array)[row],
    );
    if (!Number.isFinite(score))
      fail('BAD_TARGET', `${placeOf(row)}: the grade rule divides by a mass of 0; correct it or leave it blank`);
    // Rounded, so that arithmetic cannot move a score that lies on a cut to one side of it.
    const rounded = Number(score.toPrecision(12));
    return grading.classes[
      grading.cuts.filter(({ at, equal }) => rounded > at || (rounded === at && equal === 'above')).length
    ];
  });
  const grades: Column = { name: grading.name, placeOf, texts, numbers: texts.map(() => Number.NaN) };
  return { ...samples, columns: [grades, ...samples.columns.filter(({ name }) => name !== grading.name)] };
}

function scoreOf({ column, titration, terms }: GradeRule, cell: (source: string | number) => number): number {
  if (titration)
    return (
      ((cell(titration.sample) - cell(titration.blank)) * cell(titration.concentration) * TVB_N_FACTOR) /
      cell(titration.mass)
    );
  if (terms) return sum(terms.map(({ column, weight, min, max }) => (weight * (cell(column) - min)) / (max - min)));
  return cell(column as string);
}
