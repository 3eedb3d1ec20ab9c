import { fail } from '../support/errors.js';
import { argmax, groupBy, placesByKey } from '../support/lists.js';
import { folded, listed } from '../support/text.js';
import type { Column } from './samples.js';

const MOST_WHOLE_NUMBER_CLASSES = 10;
const MOST_CLASSES = 100;

export type Task = 'classify' | 'regress';

/** What is to be predicted. */
export interface Outcome {
  name: string;
  task: Task;
  /** Empty for numbers. */
  classes: string[];
  /** Whether the classes are grades in order. */
  ordered: boolean;
}

export interface Target extends Outcome {
  /** The number, or the class's place in `classes`. */
  values: Float64Array;
}

export function takeTarget(target: Target, rows: readonly number[]): Target {
  return { ...target, values: new Float64Array(rows.map((row) => target.values[row])) };
}

/** Equal for two ways of writing one label: `Fresh` and `fresh `, or `1` and `1.0`. */
export function labelKey(text: string, number: number = text.trim() === '' ? Number.NaN : Number(text)): string {
  return Number.isInteger(number) && !/e/i.test(text) ? String(number) : folded(text);
}

/** `column` has no blank cells. */
export function readTarget(column: Column, options: { task?: Task; classes?: string[] }): Target {
  const { name, texts, numbers } = column;
  if (options.classes && options.task === 'regress')
    fail('INVALID_OPTION', 'classes cannot be given with the task "regress"');
  const numeric = numbers.filter(Number.isFinite);
  const mostlyNumbers = 2 * numeric.length > numbers.length;
  if (options.task === 'regress' || (mostlyNumbers && !options.task && !options.classes)) {
    const values = numbersOf(column, options.task ? '' : ', or pass --task classify if the column holds classes');
    const fewAndWhole = numeric.every(Number.isInteger) && new Set(numeric).size <= MOST_WHOLE_NUMBER_CLASSES;
    if (options.task || !fewAndWhole) return { name, task: 'regress', classes: [], ordered: false, values };
  }
  const classes = options.classes ?? classesIn(column);
  if (classes.length > MOST_CLASSES)
    fail(
      'BAD_TARGET',
      `"${name}" has ${classes.length} classes (${listed(classes, 3)}), and the limit is ${MOST_CLASSES}; check that it is the target`,
    );
  if (new Set(classes).size < classes.length) fail('INVALID_OPTION', `classes names one twice: ${listed(classes)}`);
  const values = classPlaces(column, classes);
  const stranger = values.indexOf(-1);
  if (stranger >= 0)
    fail(
      'BAD_TARGET',
      `${column.placeOf(stranger)}: "${name}" holds "${texts[stranger]}", which is not among the classes ${listed(classes)}`,
    );
  return { name, task: 'classify', classes, ordered: options.classes !== undefined, values };
}

export function numbersOf({ name, texts, numbers, placeOf }: Column, otherRemedy: string = ''): Float64Array {
  const row = numbers.findIndex((number) => !Number.isFinite(number));
  if (row >= 0)
    fail(
      'BAD_TARGET',
      `${placeOf(row)}: "${name}" holds "${texts[row]}", which is not a number; correct it or leave it blank${otherRemedy}`,
    );
  return new Float64Array(numbers);
}

/** Each cell's place in `classes`, or -1. */
export function classPlaces({ texts, numbers }: Column, classes: readonly string[]): Float64Array {
  const exact = new Map(classes.map((label, place) => [label, place]));
  const loose = new Map(classes.map((label, place) => [labelKey(label), place]));
  return new Float64Array(texts.map((text, row) => exact.get(text) ?? loose.get(labelKey(text, numbers[row])) ?? -1));
}

/** Each class under its commonest spelling, in natural order. */
export function classesIn({ texts, numbers }: Column): string[] {
  const spellings = groupBy(placesByKey(texts), ([row]) => labelKey(texts[row], numbers[row]));
  const commonest = (rows: number[][]): string => texts[rows[argmax(rows.map(({ length }) => length))][0]];
  const labels = [...spellings].map(([key, rows]) => (/^-?\d+$/.test(key) ? key : commonest(rows)));
  return labels.sort((a, b) => Number(a) - Number(b) || a.localeCompare(b, 'en', { numeric: true }));
}
