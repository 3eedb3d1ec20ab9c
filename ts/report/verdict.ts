// How good, how sure, and validated how, in plain words.
import type { Outcome } from '../data/target.js';
import type { Results } from '../model/evaluation.js';
import { range } from '../support/lists.js';
import { percent, short } from '../support/numbers.js';
import { counted, listed } from '../support/text.js';
import type { ClassMetrics, NumberMetrics } from '../training/metrics.js';
import { baselineOf, intervalOf, lossesOf, type Validation } from '../training/validation.js';
import type { Verdict } from './page.js';

const Z = 1.96;
/** Independent rows can be resampled in blocks, which bounds the bootstrap's time. */
const BLOCKS = 2000;
/** Fewer results give no interval worth printing. */
export const FEWEST_RESULTS = 10;

/** What a row or a result is. */
export type Noun = 'sample' | 'pixel' | 'cube';

type Measured = (ClassMetrics | NumberMetrics) & Pick<Validation, 'interval' | 'baseline'>;

export function count(value: number): string {
  return value.toLocaleString('en');
}

/** For independent results: Wilson's interval for an accuracy, and the bootstrap's for an RMSE. */
export function withUncertainty(
  outcome: Outcome,
  metrics: ClassMetrics | NumberMetrics,
  { truth, predicted }: Results,
): Measured {
  const [{ n }, baseline] = [metrics, baselineOf(Array.from(truth), outcome.task)];
  if ('accuracy' in metrics) {
    const centre = n * metrics.accuracy + Z ** 2 / 2;
    const reach = Z * Math.sqrt(n * metrics.accuracy * (1 - metrics.accuracy) + Z ** 2 / 4);
    return { ...metrics, baseline, interval: [(centre - reach) / (n + Z ** 2), (centre + reach) / (n + Z ** 2)] };
  }
  const rows = range(n);
  const losses = lossesOf({ rows, predicted }, { ...outcome, values: Float64Array.from(truth) });
  return {
    ...metrics,
    baseline,
    interval: intervalOf(
      losses,
      rows.map((row) => row % BLOCKS),
      outcome.task,
      0,
    ),
  };
}

/** `tested` names the samples behind the figure, and `how` is the last card. */
export function verdictOf({ name }: Outcome, measured: Measured, tested: string, how: [string, string]): Verdict {
  const { interval, baseline } = measured;
  const isClasses = 'accuracy' in measured;
  const format = isClasses ? percent : short;
  const isFew = measured.n < FEWEST_RESULTS;
  const [figure, meaning, guess] = isClasses
    ? [
        `${percent(measured.accuracy)} right`,
        '',
        `Always naming the commonest class would get ${percent(baseline)} right.`,
      ]
    : [
        `RMSE ${short(measured.rmse)}`,
        `The typical error, in the units of ${name}. `,
        `Always giving the mean would be off by ${short(baseline)}.`,
      ];
  const sure: [string, string] = isFew
    ? [
        'Too few to say',
        `An interval needs ${FEWEST_RESULTS} results, and this is from ${counted(measured.n, 'result')}.`,
      ]
    : [
        interval.map(format).join(' to '),
        `The 95% interval of that figure, from ${count(measured.n)} results. It holds for samples like these.`,
      ];
  const beatsGuessing = !isFew && (isClasses ? interval[0] > baseline : interval[1] < baseline);
  return {
    headline: isClasses
      ? `The model predicts ${name} correctly for ${percent(measured.accuracy)} of ${tested}.`
      : `The model predicts ${name} with a typical error of ${short(measured.rmse)} on ${tested}.`,
    cards: [
      ['How good', figure, isFew ? meaning : meaning + guess],
      ['How sure', ...sure],
      ['Validated how', ...how],
    ],
    cautions: beatsGuessing ? [] : ['These results do not show that the model is better than a constant guess.'],
  };
}

export function validationVerdict(
  outcome: Outcome,
  validation: Validation | null,
  noun: Noun,
  isNested: boolean = true,
): Verdict {
  if (!validation) {
    return {
      headline: `This model of ${outcome.name} has not been validated.`,
      cards: [
        ['How good', 'Not known', 'Training skipped the estimate.'],
        ['How sure', 'Not known', 'There is no figure, so there is no interval.'],
        ['Validated how', 'Not at all', 'Train it with validation, or evaluate it on samples that it has not seen.'],
      ],
      cautions: [],
    };
  }
  const { scheme, notValidated } = validation;
  const verdict = verdictOf(outcome, validation, `${noun}s that it has not seen`, [
    isNested ? 'Cross-validation' : 'As in the paper',
    `By ${scheme}.${isNested ? ` No ${noun} helped to fit or tune the model that scored it.` : ''}`,
  ]);
  if (!isNested) verdict.cautions.push("The paper's protocol ignores groups, so these figures may be too good.");
  if (notValidated.length > 0)
    verdict.cautions.push(`Classes not validated, since each lies in one group: ${listed(notValidated)}.`);
  return verdict;
}
