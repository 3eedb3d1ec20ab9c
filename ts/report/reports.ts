// The four reports. Nothing else imports this module statically, so only a run that writes one loads the plots.
import type { Dataset } from '../data/dataset.js';
import { conformDataset } from '../data/sample.js';
import { columnOf, type Samples } from '../data/samples.js';
import { classPlaces, type Target } from '../data/target.js';
import type { Explanation } from '../explain/explain.js';
import { takeRows } from '../kernels/matrix.js';
import { probabilities } from '../model/combine.js';
import type { Evaluation, Judged, Results } from '../model/evaluation.js';
import type { OpenModel } from '../model/fitted.js';
import type { ScoredBatch } from '../model/prediction.js';
import { candidatesOf } from '../recipes/plan.js';
import type { Recipe } from '../recipes/recipe.js';
import { mapAsync } from '../runtime/streams.js';
import type { Workers } from '../runtime/workers.js';
import { percent } from '../support/numbers.js';
import { type OnProgress, startStage } from '../support/progress.js';
import { counted, listed } from '../support/text.js';
import type { Comparison } from '../training/compare.js';
import type { Study } from '../training/fold.js';
import type { ClassMetrics } from '../training/metrics.js';
import type { NestedSplit } from '../training/splits.js';
import type { OutOfFold } from '../training/validation.js';
import { eliminationSection } from './elimination.js';
import { type ExplanationWitness, evidence, nounOf } from './evidence.js';
import { Excerpt } from './excerpt.js';
import { groupsOf } from './groups.js';
import { clipped, paragraph, section } from './html.js';
import { mapsSection } from './maps.js';
import type { Destination } from './option.js';
import { writePage } from './page.js';
import { performanceSection, worstSection } from './performance.js';
import { failuresSection, modelFacts, repeatSection, roleFacts, sourceFacts } from './provenance.js';
import { isTied, rankingSection } from './ranking.js';
import { screenedFigures, spectraFigures } from './spectra.js';
import { count, type Noun, validationVerdict, verdictOf, withUncertainty } from './verdict.js';

export { ExplanationWitness } from './evidence.js';

/** With `isPooled`, a result is a specimen's or a cube's, and is named as `evaluate` would name it. */
function heldOutResults(
  data: Dataset,
  { values }: Target,
  { rows, predicted }: OutOfFold,
  confidence: number[],
  isPooled: boolean,
): { noun: Noun; results: Results } {
  const { ids, samples, roles } = data;
  const isOfPixels = nounOf(samples) === 'pixel';
  const idOf = (row: number): string => {
    if (!isPooled) return ids[row];
    if (isOfPixels) return ids[row].slice(0, ids[row].lastIndexOf(' ('));
    return (roles.specimen ?? []).map((name) => columnOf(samples, name)?.texts[row]).join('/');
  };
  return {
    noun: isOfPixels && isPooled ? 'cube' : nounOf(samples),
    results: { ids: rows.map(idOf), truth: rows.map((row) => values[row]), predicted, confidence },
  };
}

function sizeFact({ samples, size }: Dataset): [string, string] {
  return [nounOf(samples) === 'pixel' ? 'Pixels' : 'Samples', count(size)];
}

function excerptOf(samples: Samples): { samples: Samples; facts: number[] } {
  const excerpt = new Excerpt<number>();
  excerpt.add(samples, (row) => row);
  return excerpt.drawn;
}

interface Training {
  data: Dataset;
  study: Study;
  outer: NestedSplit[];
  heldOut?: OutOfFold;
  excluded: number[];
  notes: string[];
  seed: number;
}

export async function reportTraining(
  { path, command }: Destination,
  model: OpenModel,
  { data, study, outer, heldOut, excluded, notes, seed }: Training,
  onProgress?: OnProgress,
): Promise<void> {
  const done = startStage(onProgress, 'writing the report', 1);
  const { outcome, validation, margin, recipe, inputs, members, classes } = model.content;
  const { target } = study;
  const all = conformDataset(inputs, data);
  const { samples, facts: rows } = excerptOf(all);
  const values = rows.map((row) => target.values[row]);
  const [{ sections, ...why }, elimination] = await Promise.all([
    evidence(model, { samples, values, by: outcome.name, seed, isTraining: true }),
    eliminationSection(model, data, study, outer),
  ]);
  // With nothing to tune, the folds do not calibrate, and the final model's factor stands in.
  const sharpness = candidatesOf(study.plan, 0).length > 1 ? 1 : members[0].sharpness;
  const confidence = (classes > 0 ? (heldOut?.answers ?? []) : []).map((answer) =>
    Math.max(...probabilities(answer.map(Math.log), classes, sharpness)),
  );
  const performance = validation &&
    heldOut && {
      name: outcome.name,
      metrics: validation,
      margin,
      ...heldOutResults(data, target, heldOut, confidence, data.specimens !== undefined),
    };
  const noun = performance?.noun ?? 'sample';
  const screened = excluded.length > 0 && [
    paragraph(
      `${counted(excluded.length, `${nounOf(all)} was`, `${nounOf(all)}s were`)} too unlike the rest to learn from, but still counted in validation: ${listed(
        excluded.map((row) => clipped(data.ids[row])),
        200,
      )}.`,
    ),
    screenedFigures(all, excluded),
  ];
  await writePage(path, `Training report: ${outcome.name}`, validationVerdict(outcome, validation, noun), why, [
    sections[0],
    performance ? [performanceSection(`Results on held-out ${noun}s`, performance), worstSection(performance)] : [],
    sections.slice(1),
    elimination,
    section('Samples screened out', screened),
    repeatSection(
      recipe,
      [...sourceFacts(data, command), sizeFact(data), ['Seed', seed], ...modelFacts(model)],
      [...data.notes, ...notes],
    ),
  ]);
  done();
}

const USUAL_OUTLIERS = 0.05;

/** Lets `judge` read the scored batches, and keeps an excerpt of them as they pass. */
export async function reportEvaluation(
  { path, command }: Destination,
  model: OpenModel,
  scored: AsyncIterable<ScoredBatch>,
  judge: (scored: AsyncIterable<ScoredBatch>) => Promise<Judged>,
  { given, target }: { given: unknown; target: string },
): Promise<Evaluation> {
  const { outcome, margin, recipe } = model.content;
  const excerpt = new Excerpt<number>();
  const watched = mapAsync(scored, (batch) => {
    const column = columnOf(batch.samples, target);
    const known = column && (outcome.task === 'regress' ? column.numbers : classPlaces(column, outcome.classes));
    const isKnown = (value: number): boolean => (outcome.task === 'regress' ? Number.isFinite(value) : value >= 0);
    if (known)
      excerpt.add(batch.samples, (row) => (!batch.faults[row] && isKnown(known[row]) ? known[row] : undefined));
    return batch;
  });
  const { evaluation, results } = await judge(watched);
  const drawn = excerpt.seen > 0 ? excerpt.drawn : undefined;
  const shown =
    drawn && (await evidence(model, { samples: drawn.samples, values: drawn.facts, by: outcome.name, seed: 0 }));

  const noun = drawn ? nounOf(drawn.samples) : 'sample';
  const verdict = verdictOf(
    outcome,
    withUncertainty(outcome, evaluation, results),
    `${count(evaluation.n)} labelled ${noun}${evaluation.n > 1 ? 's' : ''}`,
    [
      'On given samples',
      'By comparing its answers with known ones. This is a fair test only if the samples are independent and none was used in training.',
    ],
  );
  const { unscored, unlabelled } = evaluation;
  const fate = outcome.task === 'classify' ? 'counted as wrong' : 'left out of the figures';
  if (unscored.length > 0) verdict.cautions.push(`${counted(unscored.length, 'row')} could not be scored: ${fate}.`);
  const { outlier = 0, coverage } = evaluation.trust ?? {};
  if (outlier > USUAL_OUTLIERS)
    verdict.cautions.push(
      `${percent(outlier)} of these ${noun}s are unlike the training ones${typeof coverage === 'number' ? `, and the 90% bounds held for ${percent(coverage)}` : ''}.`,
    );
  const performance = { name: outcome.name, metrics: evaluation, results, margin, noun };
  await writePage(path, `Evaluation report: ${outcome.name}`, verdict, shown, [
    performanceSection('Results', performance),
    worstSection(performance),
    failuresSection('Rows that could not be scored', unscored),
    shown?.sections,
    repeatSection(
      recipe,
      [...sourceFacts(given, command), ...modelFacts(model)],
      [
        ...(unlabelled > 0 ? [`left out ${counted(unlabelled, 'row')} with no target`] : []),
        ...(model.content.background
          ? []
          : ['the model holds no background rows; train it again to see what mattered']),
      ],
    ),
  ]);
  return evaluation;
}

/** Neighbouring pixels are not independent, so their number gives no interval. */
export async function reportPixels(
  { path, command }: Destination,
  model: OpenModel,
  evaluation: Evaluation & ClassMetrics,
  { given, cubes, baseline }: { given: unknown; cubes: number; baseline: number },
): Promise<void> {
  const { outcome, recipe } = model.content;
  const { n, accuracy, unscored } = evaluation;
  const verdict = verdictOf(
    outcome,
    { ...evaluation, baseline, interval: [accuracy, accuracy] },
    `${count(n)} labelled pixels`,
    [
      'On label images',
      'By comparing its map with them. This is a fair test only if neither these pixels nor their neighbours were used in training.',
    ],
  );
  verdict.cards[1] = [
    'How sure',
    counted(cubes, 'cube'),
    'Neighbouring pixels are alike, so their number gives no interval.',
  ];
  const results = { ids: [], truth: [], predicted: [], confidence: [] };
  await writePage(path, `Evaluation report: ${outcome.name}`, verdict, undefined, [
    performanceSection('Results', { name: outcome.name, metrics: evaluation, results, noun: 'pixel' }),
    failuresSection('Masked pixels, which count as wrong', unscored),
    repeatSection(recipe, [...sourceFacts(given, command), ...modelFacts(model)]),
  ]);
}

interface Contest {
  data: Dataset;
  study: Study;
  workers: Workers;
  /** The best recipe, and its answers. */
  recipe: Recipe;
  heldOut: OutOfFold;
  seed: number;
}

export async function reportComparison(
  { path, command }: Destination,
  comparison: Comparison,
  { data, study: { target, tables }, workers, recipe, heldOut, seed }: Contest,
): Promise<void> {
  const { results, protocol, notes } = comparison;
  const [{ name, validation }, ...others] = results;
  const isNested = protocol === 'nested';
  const tested = heldOutResults(data, target, heldOut, [], isNested && data.specimens !== undefined);
  const verdict = validationVerdict(target, validation, tested.noun, isNested);
  const tied = others.filter(isTied).length;
  const rivals = tied > 0 ? `this data cannot tell it from ${counted(tied, 'other')}` : 'it is clearly ahead';
  if (others.length > 0) {
    verdict.headline = `Of ${results.length} recipes for ${target.name}, ${clipped(name, 80)} did best, ${tied > 0 ? 'but' : 'and'} ${rivals}.`;
    verdict.cards[0][2] += ' The top figure is flattered by being picked.';
  }
  const { samples, facts: rows } = excerptOf(data.samples);
  const groups = groupsOf(
    target,
    rows.map((row) => target.values[row]),
  );
  const [table] = tables.values();
  const projections = await workers.run('project', { table: takeRows(table, rows), seed });
  const performance = { name: target.name, metrics: validation, ...tested };
  await writePage(path, `Comparison report: ${target.name}`, verdict, undefined, [
    rankingSection(comparison),
    performanceSection('Results of the best recipe', performance),
    worstSection(performance),
    section('The spectra', spectraFigures(samples, groups, target.name)),
    mapsSection(projections, groups, 'the first table of features that the recipes start from', nounOf(samples)),
    repeatSection(
      recipe,
      [...sourceFacts(data, command), sizeFact(data), ['Seed', seed], ...roleFacts(data.roles)],
      [...data.notes, ...notes],
    ),
  ]);
}

export async function reportExplanation(
  { path, command }: Destination,
  model: OpenModel,
  explanation: Explanation,
  witness: ExplanationWitness,
  { given, seed }: { given: unknown; seed: number },
): Promise<void> {
  const { outcome, validation, recipe } = model.content;
  const { samples, facts } = witness.excerpt.drawn;
  const { sections, ...why } = await evidence(model, {
    samples,
    values: facts.map(({ answer }) => answer),
    by: `predicted ${outcome.name}`,
    seed,
    why: { explanation, witness },
  });
  const verdict = validationVerdict(
    outcome,
    validation,
    validation?.scheme.includes('spatial blocks') ? 'pixel' : 'sample',
  );
  const { unexplained } = explanation;
  if (unexplained.length > 0) verdict.cautions.push(`${counted(unexplained.length, 'row')} could not be explained.`);
  await writePage(path, `Explanation report: ${outcome.name}`, verdict, why, [
    sections,
    failuresSection('Rows that could not be explained', unexplained),
    repeatSection(recipe, [...sourceFacts(given, command), ['Seed', seed], ...modelFacts(model)]),
  ]);
}
