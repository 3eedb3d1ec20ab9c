// A model as a game: its players, the score that they share, and that score on the background.
import { joinTables, type Table } from '../data/frame.js';
import { combine } from '../model/combine.js';
import type { Member, ModelContent } from '../model/fitted.js';
import { NodeValues, pathTo, type StepNode } from '../model/node-values.js';
import { planScoring } from '../model/scoring.js';
import { isAffine, stepNamed } from '../steps/registry.js';
import type { Estimator } from '../steps/step.js';
import { fail } from '../support/errors.js';
import { range, sum } from '../support/lists.js';
import type { Random } from '../support/random.js';
import { hasMargin, type Machine, marginMachine, margins, scoreMachine, svmMargins } from './machines.js';
import { type Cut, type Lineup, lineUp } from './players.js';

export interface Game extends Lineup {
  model: ModelContent;
  /** What the contributions add up to. */
  score: 'prediction' | 'margin' | 'probability';
  background: NodeValues;
  /** A row for each background row, and a column for each class. */
  backgroundScores: Float64Array;
  /** By member: its share of the score as a machine, where it is one and reads the players' columns as they are. */
  machines: (Machine | undefined)[];
  /** Whether it is linear through projections, so that one walk from the background's mean is exact. */
  isAdditive: boolean;
}

/** Shapley values add up over a sum of models, so the members with a closed form are solved apart from the rest. */
export interface SplitGame extends Game {
  closed?: Game;
  walked?: Game;
}

type Scoring = Pick<Game, 'model' | 'score'>;

export async function setUpGame(content: ModelContent, bands?: number): Promise<SplitGame> {
  const model = { ...content, ...planScoring(content) };
  const { members, classes, nodes } = model;
  const background = NodeValues.ofBackground(
    model,
    model.background ?? fail('BAD_MODEL', 'the model holds no background rows to explain it by; train it again'),
  );
  const lineup = await lineUp(model, background, bands);
  const alone = members.length === 1 && hasMargin(members[0].estimator);
  const score = classes === 0 ? 'prediction' : alone ? 'margin' : 'probability';

  const forms = members.map(({ estimator }) =>
    score === 'margin' ? marginMachine(estimator, classes) : scoreMachine(estimator),
  );
  const tails = members.map(({ leaves }) =>
    leaves.flatMap((leaf) => pathTo(nodes, leaf).filter((node) => node > (lineup.cuts.get(leaf) as Cut).node)),
  );
  const machines = forms.map((form, member) => (tails[member].length === 0 ? form : undefined));
  const gameOf = async (places: number[]): Promise<Game> => {
    const own: Scoring = { model: { ...model, members: places.map((place) => members[place]) }, score };
    const isLinear = (place: number): boolean =>
      forms[place] !== undefined &&
      !forms[place].gamma &&
      tails[place].every((node) => isAffine((nodes[node] as StepNode).step));
    return {
      ...{ ...lineup, ...own, background },
      backgroundScores: await scoresOf(own, background),
      machines: places.map((place) => machines[place]),
      isAdditive: score !== 'probability' && places.every(isLinear),
    };
  };
  const [all, isClosed] = [range(members.length), (place: number) => score !== 'probability' && machines[place]];
  const [closed, walked] = [all.filter(isClosed), all.filter((place) => !isClosed(place))];
  return {
    ...(await gameOf(all)),
    closed: closed.length > 0 ? await gameOf(closed) : undefined,
    walked: walked.length > 0 ? await gameOf(walked) : undefined,
  };
}

export async function featuresOf({ leaves }: Member, values: NodeValues): Promise<Table> {
  return joinTables(await values.tables(leaves));
}

/** The player of each column that a member with a machine reads. */
export function ownersOf({ cuts }: Game, { leaves }: Member): Uint32Array {
  return Uint32Array.from(leaves.flatMap((leaf) => [...(cuts.get(leaf) as Cut).owners]));
}

export async function estimatorScores(member: Member, values: NodeValues): Promise<Float64Array> {
  const { step, state } = member.estimator;
  return stepNamed<Estimator>(step).score(await featuresOf(member, values), state);
}

/** The explained score of each row, for each class. */
export async function scoresOf({ model, score }: Scoring, values: NodeValues): Promise<Float64Array> {
  const { members, classes } = model;
  if (score === 'margin' && members[0].estimator.step === 'svm')
    return svmMargins(members[0].estimator, await featuresOf(members[0], values), classes);
  const scores: Float64Array[] = [];
  for (const member of members) scores.push(await estimatorScores(member, values));
  return score === 'margin' ? margins(scores[0], classes) : combine(members, scores, classes);
}

/** One class's column of `scoresOf`. */
export function ofClass({ model: { classes } }: Scoring, scores: Float64Array, place: number): Float64Array {
  const cols = classes || 1;
  return new Float64Array(scores.length / cols).map((_, row) => scores[row * cols + place]);
}

/** The background's mean score for one class. */
export function baseOf(game: Game, place: number): number {
  const all = ofClass(game, game.backgroundScores, place);
  return sum(all) / all.length;
}

/** One sample, ready to be explained. */
export interface Case {
  /** By the node of each cut, its row. */
  rows: Map<number, Table>;
  /** The predicted class, or 0 for a number. */
  place: number;
  score: number;
  random: Random;
}

export function distinctCuts({ cuts }: Game): Cut[] {
  return [...new Map([...cuts.values()].map((cut) => [cut.node, cut])).values()];
}
