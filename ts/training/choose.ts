// Which candidates become the model, from their scores on held-out rows.
import { combine, weightedSum } from '../model/combine.js';
import { argmax, groupBy, range, sum } from '../support/lists.js';
import { type Calibration, calibrate, type Known } from '../trust/conformal.js';
import { fitSharpness, rowLosses } from './calibration.js';

export interface Choice {
  members: { candidate: number; weight: number; sharpness: number }[];
  calibration?: Calibration;
}

/** Its rows are the folds' test rows, one after the other. */
export interface HeldOut extends Known {
  /** For each inner fold, each feature set's candidates' scores. */
  folds: Float64Array[][][];
  /** The pipeline that each feature set comes from. */
  pipelines: number[];
  /** Each pipeline's share. Without them, the shares are searched for. */
  weights?: number[];
  /** Whether intervals and sets are wanted, as they are for the model that is saved. */
  calibrates: boolean;
}

interface Judged {
  candidate: number;
  set: number;
  sharpness: number;
  answers: Float64Array;
  /** For classes this is log loss, which has far fewer ties than accuracy. */
  losses: Float64Array;
  loss: number;
}

export function choose({ folds, pipelines, weights, calibrates, ...known }: HeldOut): Choice {
  const { truth, classes } = known;
  const places = folds[0].flatMap((settings, set) => settings.map((_, setting) => [set, setting]));
  const judged = places.map(([set, setting], candidate): Judged => {
    const scores = new Float64Array(truth.length * (classes || 1));
    let offset = 0;
    for (const fold of folds) {
      scores.set(fold[set][setting], offset);
      offset += fold[set][setting].length;
    }
    const sharpness = classes > 0 ? fitSharpness(scores, truth, classes) : 1;
    const answers = combine([{ weight: 1, sharpness }], [scores], classes);
    return { candidate, set, sharpness, answers, ...totalled(rowLosses(answers, truth, classes)) };
  });
  const pick = (among: Judged[], truth: Float64Array): Choice['members'] => {
    const shares = weights
      ? new Map(
          [...groupBy(among, ({ set }) => pipelines[set])].map(([pipeline, own]) => [
            simplestOfTheBest(own),
            weights[pipeline],
          ]),
        )
      : blend(among, truth, classes);
    const total = sum(shares.values());
    return [...shares]
      .map(([{ candidate, sharpness }, share]) => ({ candidate, sharpness, weight: share / total }))
      .sort((a, b) => a.candidate - b.candidate);
  };
  const members = pick(judged, truth);
  if (!calibrates) return { members };

  // Rows that picked the winners flatter them, so each fold is answered by the winners of the others.
  const [width, answers] = [classes || 1, new Float64Array(judged[0].answers.length)];
  let start = 0;
  for (const [[{ length }]] of folds) {
    const others = (values: Float64Array, cols: number): Float64Array =>
      without(values, start * cols, (length / width) * cols);
    const rest = judged.map((own) => ({
      ...own,
      answers: others(own.answers, width),
      ...totalled(others(own.losses, 1)),
    }));
    const winners = folds.length > 1 ? pick(rest, others(truth, 1)) : members;
    const parts = winners.map(({ candidate }) => judged[candidate].answers.subarray(start * width).subarray(0, length));
    answers.set(
      weightedSum(parts, (index) => winners[index].weight),
      start * width,
    );
    start += length / width;
  }
  return { members, calibration: calibrate(answers, known) };
}

function without(values: Float64Array, start: number, count: number): Float64Array {
  return values
    .slice()
    .copyWithin(start, start + count)
    .subarray(0, values.length - count);
}

function totalled(losses: Float64Array): Pick<Judged, 'losses' | 'loss'> {
  const loss = sum(losses);
  return { losses, loss: Number.isNaN(loss) ? Infinity : loss };
}

function bestOf(candidates: Judged[]): Judged {
  return candidates[argmax(candidates.map(({ loss }) => -loss))];
}

/** Whether a candidate's loss is within so many standard errors of the best one's, row for row. */
function isNear({ losses }: Judged, best: Judged, errors: number): boolean {
  const gaps = losses.map((loss, row) => loss - best.losses[row]);
  const mean = sum(gaps) / gaps.length;
  return mean <= (errors * Math.sqrt(sum(gaps.map((gap) => (gap - mean) ** 2)))) / gaps.length;
}

/** Grids list their simplest settings first, and among equals the simplest holds up best on unfamiliar samples. */
function simplestOfTheBest(candidates: Judged[]): Judged {
  const best = bestOf(candidates);
  return candidates.find((candidate) => isNear(candidate, best, 1)) ?? best;
}

/**
 * Ensemble selection (Caruana et al., 2004) among each feature set's best setting. It starts from an even vote of the
 * best few, since on little data the single best is mostly luck, then adds one at a time whichever helps the mean
 * most. A clearly worse candidate, such as one on a weak input, gets in only by helping.
 */
function blend(judged: Judged[], truth: Float64Array, classes: number): Map<Judged, number> {
  const ranked = [...groupBy(judged, ({ set }) => set).values()].map(bestOf).sort((a, b) => a.loss - b.loss || 0);
  // A class label says less than a number, so classes lean more on the vote and less on the fitting.
  const [voters, additions] = classes > 0 ? [10, Math.min(10, Math.floor(truth.length / 20))] : [5, 10];
  const votes = ranked.filter((candidate, rank) => rank === 0 || isNear(candidate, ranked[0], 3)).slice(0, voters);
  for (const _ of range(additions)) {
    const rest = weightedSum(
      votes.map(({ answers }) => answers),
      () => 1 / (votes.length + 1),
    );
    const trial = new Float64Array(rest.length);
    const lossWith = ({ answers }: Judged): number => {
      for (let cell = 0; cell < trial.length; cell++) trial[cell] = rest[cell] + answers[cell] / (votes.length + 1);
      return sum(rowLosses(trial, truth, classes));
    };
    votes.push(ranked[argmax(ranked.map((candidate) => -lossWith(candidate)))]);
  }
  return new Map([...groupBy(votes, (vote) => vote)].map(([member, own]) => [member, own.length]));
}
