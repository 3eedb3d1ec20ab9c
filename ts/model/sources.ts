// Everything that a model can be asked to score, as batches of samples.
import { z } from 'zod';
import { checkAxisOptions } from '../data/axis.js';
import { Dataset } from '../data/dataset.js';
import { asDisposable } from '../data/free.js';
import { type Grading, gradingOf, withGrades } from '../data/grading.js';
import { listedSamples } from '../data/listed-samples.js';
import { type CheckedTableOptions, type TableOptions, tableOptions } from '../data/options.js';
import { packSamples } from '../data/packer.js';
import { type TablePaths, tablePaths } from '../data/read-dataset.js';
import { captureSample, conformDataset, type Sample } from '../data/sample.js';
import { columnOf, type Samples, takeSamples } from '../data/samples.js';
import { scoringFiles } from '../data/scoring-tables.js';
import { classPlaces } from '../data/target.js';
import { gathered, LONGEST_TURN_MS, mapAsync, paced } from '../runtime/streams.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { chunks, range } from '../support/lists.js';
import type { ModelContent } from './fitted.js';

/** The options of `readDataset`. Those that shape the inputs or name groups are accepted, and have no effect here. */
export interface ScoringOptions extends TableOptions {
  /** Told of what is passed over or resampled, and of specimens that cannot be put together. */
  onWarning?: (message: string) => void;
}

const scoringOptions = tableOptions.extend({ onWarning: z.custom<ScoringOptions['onWarning']>().optional() });

export type SampleSource = Iterable<Sample> | AsyncIterable<Sample> | Dataset;

export interface Source {
  batches: Iterable<Samples> | AsyncIterable<Samples>;
  /** The columns by which scans give one result. */
  specimen: string[];
}

export function fromSamples({ inputs, roles }: ModelContent, given: SampleSource, batchRows: number): Source {
  if (given instanceof Dataset) {
    const all = conformDataset(inputs, given);
    const remembered = roles.specimen?.every((name) => columnOf(all, name)) ? roles.specimen : [];
    const specimen = given.roles.specimen?.length ? given.roles.specimen : remembered;
    return { batches: mapAsync(chunks(range(given.size), batchRows), (rows) => takeSamples(all, rows)), specimen };
  }
  if (typeof given !== 'object' || given === null || !(Symbol.iterator in given || Symbol.asyncIterator in given)) {
    fail('INVALID_INPUT', 'expected a Dataset, or an iterable of samples');
  }
  if (Array.isArray(given))
    return { batches: asDisposable(listedSamples(inputs, given, batchRows, LONGEST_TURN_MS)), specimen: [] };
  const captured = mapAsync(paced(given), (sample, index) => captureSample(inputs, sample, index + 1));
  return { batches: mapAsync(gathered(captured, batchRows), (batch) => packSamples(inputs, batch)), specimen: [] };
}

export function fromFiles(
  { inputs, roles }: ModelContent,
  paths: TablePaths,
  given: ScoringOptions,
  batchRows: number,
  labels: Pick<CheckedTableOptions, 'target' | 'grading'> = {},
): Source {
  const { id, join, where, white, dark, background, specimen, axis, unit, samples, onWarning } = checked(
    scoringOptions,
    given,
    'INVALID_OPTION',
    'options',
  );
  for (const spec of inputs) if (spec.kind === 'spectrum') checkAxisOptions(spec, { axis, unit });
  return scoringFiles(
    tablePaths(paths),
    inputs,
    roles,
    { id, join, where, white, dark, background, specimen, unit, samples, note: onWarning, ...labels },
    batchRows,
  );
}

/** Samples with their known answers in the column `target`. A model trained with a grade rule applies it to numbers. */
export function labelled(
  model: ModelContent,
  data: Dataset | TablePaths,
  given: ScoringOptions,
  batchRows: number,
): Source & { target: string } {
  const options = checked(scoringOptions, given, 'INVALID_OPTION', 'options');
  const { column, own, grading } =
    data instanceof Dataset ? datasetLabels(model, data, options) : fileLabels(model, options);
  const target = grading?.name ?? column;
  if ((own || grading) && model.outcome.task === 'regress')
    fail('BAD_TARGET', 'the model predicts numbers, and the data is cut into grades; read it without the cuts');
  const [cuts, trained] = [own ?? grading, model.roles.grading].map((rule) => rule?.cuts.map(({ at }) => at).join());
  if (cuts && trained && cuts !== trained)
    fail('BAD_TARGET', `the model's grades are cut at ${trained}, and the data's at ${cuts}; use the same cuts`);
  const { batches, specimen } =
    data instanceof Dataset
      ? fromSamples(model, data, batchRows)
      : fromFiles(model, data, given, batchRows, { target, grading });
  const isRemembered = !options.cut && !options.gradeRule;
  const graded =
    grading && (isRemembered ? unlessGraded(grading, model) : (samples: Samples) => withGrades(samples, grading));
  return { batches: graded ? mapAsync(batches, graded) : batches, specimen, target };
}

/** Applies a model's rule, unless the first cells show that its column holds the grades already. */
function unlessGraded(grading: Grading, { roles }: ModelContent): (samples: Samples) => Samples {
  /** Nothing, while every cell is blank. */
  const holdsGrades = (samples: Samples): boolean | undefined => {
    const column = grading.column === grading.name ? columnOf(samples, grading.name) : undefined;
    if (!column) return false;
    const rows = range(samples.ids.length).filter((row) => column.texts[row] && !samples.faults[row]);
    const places = classPlaces(column, grading.classes);
    // In the column that training cut, a number is a score even where a grade has it as its name.
    const isScore = (row: number): boolean =>
      column.name === roles.grading?.column && !Number.isNaN(column.numbers[row]);
    return rows.length > 0 ? rows.every((row) => places[row] >= 0 && !isScore(row)) : undefined;
  };
  let isGraded: boolean | undefined;
  return (samples) => {
    isGraded ??= holdsGrades(samples);
    return isGraded ? samples : withGrades(samples, grading);
  };
}

interface Labels {
  column: string;
  /** The rule that a dataset has applied already. */
  own?: Grading;
  /** The rule to apply now. */
  grading?: Grading;
}

function datasetLabels({ roles }: ModelContent, data: Dataset, options: object): Labels {
  const [option] = Object.keys(options).filter((name) => name !== 'onWarning');
  if (option) fail('INVALID_OPTION', `"${option}" is for reading tables; give it to readDataset`);
  const column =
    data.roles.target ??
    fail('BAD_TARGET', 'the dataset has no target to compare with; read it with the option "target"');
  const isGraded = columnOf(data.samples, column)?.numbers.every(Number.isNaN);
  return { column, own: data.roles.grading, grading: isGraded ? undefined : movedTo(column, roles.grading) };
}

function fileLabels({ roles, outcome }: ModelContent, options: CheckedTableOptions): Labels {
  const column = options.target ?? outcome.name;
  const sameCount = options.cut?.length === outcome.classes.length - 1;
  const asked = gradingOf({
    ...options,
    target: column,
    classes: options.classes ?? (sameCount ? outcome.classes : undefined),
  });
  return { column, grading: asked ?? (column === outcome.name ? roles.grading : movedTo(column, roles.grading)) };
}

/** A one-column rule applies to whichever column is named as the target; any other gives way to that column. */
function movedTo(column: string, grading: Grading | undefined): Grading | undefined {
  return grading?.column === undefined ? undefined : { ...grading, column, name: column };
}
