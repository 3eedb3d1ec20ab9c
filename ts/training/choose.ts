// Which candidates become the model, from their scores on held-out rows.
import { combine, weightedSum } from '../model/combine.js';
import { argmax, groupBy, quantile, range, sum } from '../support/lists.js';
import { fitSharpness, rowLosses } from './calibration.js';

const COVERAGE = 0.9;

export interface Choice {
  members: { candidate: number; weight: number; sharpness: number }[];
  margin?: number;
}

export interface HeldOut {
  /** For each inner fold, each feature set's candidates' scores. */
  folds: Float64Array[][][];
  /** The folds' test rows, one after the other. */
  truth: Float64Array;
  /** 0 for numbers. */
  classes: number;
  /** The pipeline that each feature set comes from. */
  pipelines: number[];
  /** Each pipeline's share. Without them, the shares are searched for. */
  weights?: number[];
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

export function choose({ folds, truth, classes, pipelines, weights }: HeldOut): Choice {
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
    const losses = rowLosses(answers, truth, classes);
    return { candidate, set, sharpness, answers, losses, loss: Number.isNaN(sum(losses)) ? Infinity : sum(losses) };
  });
  const shares = weights
    ? new Map(
        [...groupBy(judged, ({ set }) => pipelines[set])].map(([pipeline, own]) => [
          simplestOfTheBest(own),
          weights[pipeline],
        ]),
      )
    : blend(judged, truth, classes);
  const total = sum(shares.values());
  const members = [...shares]
    .map(([{ candidate, sharpness }, share]) => ({ candidate, sharpness, weight: share / total }))
    .sort((a, b) => a.candidate - b.candidate);
  if (classes > 0) return { members };
  const errors = combine(
    members,
    members.map(({ candidate }) => judged[candidate].answers),
    0,
  ).map((answer, row) => Math.abs(answer - truth[row]));
  return { members, margin: quantile(errors, COVERAGE * (1 + 1 / errors.length)) };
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
    const lossWith = ({ answers }: Judged): number =>
      sum(
        rowLosses(
          rest.map((part, cell) => part + answers[cell] / (votes.length + 1)),
          truth,
          classes,
        ),
      );
    votes.push(ranked[argmax(ranked.map((candidate) => -lossWith(candidate)))]);
  }
  return new Map([...groupBy(votes, (vote) => vote)].map(([member, own]) => [member, own.length]));
}
