// Carries a model to another instrument.
import { z } from 'zod';
import { Dataset } from '../data/dataset.js';
import type { SpectrumSpec } from '../data/inputs.js';
import { tableOptions } from '../data/options.js';
import type { Matrix } from '../kernels/matrix.js';
import { encodeModel } from '../model/file.js';
import type { ModelContent, OpenModel } from '../model/fitted.js';
import { native } from '../native/addon.js';
import type { Correction } from '../steps/transfer.js';
import { checked } from '../support/checked.js';
import { fail, faultAt, raise } from '../support/errors.js';
import { argmax, quantile, range, sum } from '../support/lists.js';
import { packageVersion } from '../support/package.js';
import { type OnProgress, progressOption, startStage } from '../support/progress.js';
import { counted, listed } from '../support/text.js';
import { strays } from '../trust/domain.js';
import { SUSPECT } from './agreement.js';
import { widened, withCorrection } from './carried.js';
import { FEWEST_FOR_WINDOWS, METHODS, type Method, methodsFor } from './corrections.js';
import { FEWEST_FILTERED_BANDS } from './filter.js';
import { type Pairs, pairStandards, type Reading, type Standards } from './standards.js';
import type { Seen } from './task.js';

const FEW_STANDARDS = 8;
/** About two standard errors of the logarithm of a mean square, each the root of 2 over the count. */
const LUCK = 3;
/** The filter mostly helps, by less than a few standards can show, so it stays unless their mean square rises by this. */
const FILTER_ALLOWANCE = 1.3;
/** Giving every standard the same answer leaves a mean square equal to their variance. This share of it is little better. */
const NO_AGREEMENT = 0.5;
const ROUNDING = 1e-20;

export interface TransferOptions extends Reading {
  /** The standards on the model's instrument, and on the new one. `axis` and `unit` describe the latter. */
  from: Standards;
  to: Standards;
  /** Which spectra to carry, if the model has several. */
  input?: string;
  /** Instead of the best of the three. */
  method?: Method['method'];
  onProgress?: OnProgress;
}

/** Errors are the root mean square change in the standards' answers between instruments: the number, or log odds. */
export interface Transfer extends Method {
  input: string;
  standards: number;
  /** On held-out standards. */
  error: number;
  /** Null where the standards could not be scored. */
  uncorrected: number | null;
  tried: (Method & { error: number | null })[];
}

interface Trial {
  method: Method;
  seen: Seen & { correction: Correction };
  losses: Float64Array;
  loss: number;
}

const standardsOption = z.union(
  [z.custom<Dataset>((given) => given instanceof Dataset), z.string().min(1), z.array(z.string()).min(1)],
  'expected a Dataset, or the path of a table',
);

const transferOptions = tableOptions.pick({ id: true, join: true, axis: true, unit: true }).extend({
  from: standardsOption,
  to: standardsOption,
  input: z.string().optional(),
  method: z.enum(METHODS).optional(),
  onProgress: progressOption,
});

function carriedInput({ inputs, background }: ModelContent, name?: string): SpectrumSpec {
  const spectra = inputs.filter((spec) => spec.kind === 'spectrum');
  if (spectra.length === 0) fail('MISSING_INPUT', 'only spectra can be transferred, and the model reads none');
  if (inputs.length > 1 && !background)
    fail('BAD_MODEL', 'the model holds no rows of its other inputs to judge a transfer with; train it again');
  const named = spectra.filter((spec) => spec.name === (name ?? spec.name));
  return named.length === 1
    ? named[0]
    : fail(
        'INVALID_OPTION',
        `--input must name one of the model's spectra: ${listed(spectra.map((spec) => spec.name))}`,
      );
}

/** A model that was carried before has none from the instrument that it now takes. */
function trainingSpectra({ background, nodes }: ModelContent, { name, axis }: SpectrumSpec): Matrix | undefined {
  const data = background?.find(({ node }) => 'input' in nodes[node] && nodes[node].input === name)?.data;
  const cols = axis.length;
  return data && cols >= FEWEST_FILTERED_BANDS ? { data, rows: data.length / cols, cols } : undefined;
}

/** Each row's squared change. Probabilities are compared as log odds, which still move when a class is certain. */
function changes(own: Seen, { answers, faults }: Seen, classes: number): Float64Array {
  const logOf = (probability: number): number => Math.log(Math.max(probability, Number.MIN_VALUE));
  return Float64Array.from(range(answers.length / (classes || 1)), (row) => {
    if (faults.has(row)) return Number.NaN;
    if (classes === 0) return (answers[row] - own.answers[row]) ** 2;
    const gaps = range(classes).map(
      (place) => logOf(answers[row * classes + place]) - logOf(own.answers[row * classes + place]),
    );
    const mean = sum(gaps) / classes;
    return (2 * sum(gaps.map((gap) => (gap - mean) ** 2))) / (classes - 1);
  });
}

function errorOf(losses: Float64Array): number | null {
  return Number.isFinite(sum(losses)) ? Math.sqrt(sum(losses) / losses.length) : null;
}

/** The best of twenty corrections on a few standards is partly luck, so a simpler one that comes near it wins. */
function simplestNear(trials: Trial[], standards: number): Trial {
  const least = Math.min(...trials.map(({ loss }) => loss));
  return trials.find(({ loss }) => loss <= ROUNDING + least * Math.exp(LUCK / Math.sqrt(standards))) as Trial;
}

/** Swapped tables would give a model that doubles the difference, and nothing later would show it. */
function checkOwn(
  { domains = [] }: ModelContent,
  input: string,
  { faults, checked: table }: Seen,
  { ids }: Pairs,
): void {
  for (const [row, fault] of faults) raise(faultAt(`"from", standard ${ids[row]}`, fault));
  const found = table
    ? [
        ...strays(
          domains.filter((domain) => domain.input === input),
          [table],
        ).values(),
      ]
    : [];
  if (2 * found.length > ids.length)
    fail(
      'INVALID_INPUT',
      `${found.length} of the ${ids.length} spectra in "from" are outliers (${found[0].message}); they must be of the model's food, on the instrument that it now takes. Are --from and --to swapped?`,
    );
}

/** The mean squared change from the standards' mean answer to each one's. */
function spreadOf(own: Seen, classes: number): number {
  const cols = classes || 1;
  const { means } = native.columnScale({ data: own.answers, cols });
  const spreads = changes(own, { ...own, answers: own.answers.map((_, cell) => means[cell % cols]) }, classes);
  return sum(spreads) / spreads.length;
}

function cautions(losses: Float64Array, spread: number, { ids }: Pairs, standards: number): string[] {
  if (standards < FEW_STANDARDS)
    return [`${counted(standards, 'standard')} give a rough correction and rough limits; 10 to 20 are usual`];
  const worst = argmax(losses);
  if (losses[worst] <= ROUNDING) return [];
  if (losses[worst] > SUSPECT ** 2 * quantile(losses, 0.5))
    return [`the standard ${ids[worst]} agrees far less than the others; check its id and its scans`];
  return sum(losses) / losses.length > NO_AGREEMENT * spread
    ? [
        'answers move about as far between the instruments as among the standards; check that each id is one sample in both tables, and that they span the range',
      ]
    : [];
}

export async function transfer(
  { content, file, workers }: OpenModel,
  options: TransferOptions,
): Promise<{ file: Uint8Array; notes: string[] }> {
  const {
    input: name,
    method: asked,
    onProgress,
    ...reading
  } = checked(transferOptions, options, 'INVALID_OPTION', 'options');
  const earlier = carriedInput(content, name);
  const notes: string[] = [];
  const pairs = await pairStandards(earlier, content.roles, reading, notes);
  const standards = new Set(pairs.standards).size;
  const methods = methodsFor(earlier.axis.length, standards).filter(({ method }) => method === (asked ?? method));
  if (methods.length === 0)
    fail(
      'TOO_FEW_ROWS',
      `PDS needs at least ${FEWEST_FOR_WINDOWS} standards and 5 bands; add standards, or leave out --method`,
    );

  const request = { file, input: earlier.name };
  const [own, raw] = await Promise.all(
    [pairs.from, pairs.to].map((spectra) => workers.run('seeSpectra', { ...request, spectra })),
  );
  checkOwn(content, earlier.name, own, pairs);
  const training = standards >= FEWEST_FOR_WINDOWS ? trainingSpectra(content, earlier) : undefined;
  const advance = startStage(onProgress, 'trying corrections', methods.length + (training ? 1 : 0));
  const trial = async (method: Method): Promise<Trial> => {
    const task = { ...request, method, pairs, training: method.filtered ? training : undefined };
    const seen = await workers.run('tryMethod', task).finally(advance);
    const losses = changes(own, seen, content.classes);
    return { method, seen, losses, loss: sum(losses) };
  };
  const tried = await Promise.all(methods.map(trial));
  const able = tried.filter(({ loss }) => Number.isFinite(loss));
  if (able.length === 0)
    fail('BAD_SPECTRUM', 'the model cannot score the spectra in "to" after any correction; check them');
  const plain = simplestNear(able, standards);
  const filtered = training && (await trial({ ...plain.method, filtered: true }));
  if (filtered) tried.push(filtered);
  const { method, seen, losses } = filtered && filtered.loss < FILTER_ALLOWANCE * plain.loss ? filtered : plain;
  const record: Transfer = {
    input: earlier.name,
    ...method,
    standards,
    error: errorOf(losses) as number,
    uncorrected: errorOf(changes(own, raw, content.classes)),
    tried: tried.map((each) => ({ ...each.method, error: errorOf(each.losses) })),
  };
  const carried = withCorrection(widened(content, earlier.name, own, seen, standards), pairs.spec, {
    ...seen.correction,
    spec: earlier,
    placement: pairs.placement,
  });
  return {
    file: encodeModel({ ...carried, createdBy: packageVersion(), transfers: [...(content.transfers ?? []), record] }),
    notes: [...notes, ...cautions(losses, spreadOf(own, content.classes), pairs, standards)],
  };
}
