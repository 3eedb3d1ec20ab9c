// The sections that show samples through a model. Every report that has a model shares them.
import type { Table } from '../data/frame.js';
import { type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { Explainer, type Explanation, type SampleExplanation } from '../explain/explain.js';
import type { Explained, Outline } from '../explain/task.js';
import { stackRows } from '../kernels/matrix.js';
import type { OpenModel } from '../model/fitted.js';
import { gives } from '../model/node-values.js';
import { soundFrames } from '../model/scoring.js';
import { chunks, range } from '../support/lists.js';
import { counted } from '../support/text.js';
import { Excerpt } from './excerpt.js';
import { fromEachGroup, type Group, groupsOf } from './groups.js';
import { type Content, clipped, section } from './html.js';
import { mapsSection } from './maps.js';
import { heatMapFigures, pictureFigures } from './pictures.js';
import { findingOf, importanceSection, type Observed, samplesSection } from './shapley.js';
import { spectraFigures } from './spectra.js';
import type { Strip } from './task.js';
import type { Noun } from './verdict.js';

const PICTURES = 6;
const MOST_HEAT_MAPS = 24;
/** How many samples a report explains or maps unasked, by what each costs. */
const EXPLAINED = { field: 9, network: 30, sampled: 60, exact: 150 };
const MANY_PASSES = 10;
/** On fewer samples, the ranking of bands through a field changes with the seed. */
const STEADY = 30;
const HEAT_MAPS = 4;
const MAPPED_IF_SLOW = 120;

/** Watches an explanation being made, and keeps what its plots need. */
export class ExplanationWitness {
  readonly excerpt: Excerpt<Observed & { answer: number }> = new Excerpt();
  readonly mapped: { inputs: Samples; sample: SampleExplanation }[] = [];
  readonly outline: Outline;
  readonly #places: Map<string, number>;

  constructor(outline: Outline) {
    this.outline = outline;
    this.#places = new Map(
      outline.features.flatMap(({ name, isUnordered }, place) => (isUnordered ? [] : [[name, place]])),
    );
  }

  readonly see = (
    samples: Samples,
    results: (SampleExplanation | undefined)[],
    rows: (Explained | undefined)[],
  ): void =>
    this.excerpt.add(samples, (row) => {
      const sample = results[row];
      if (!sample) return undefined;
      if (sample.heatMaps && this.mapped.length < MOST_HEAT_MAPS)
        this.mapped.push({ inputs: takeSamples(samples, [row]), sample });
      const { levels, place } = rows[row] as Explained;
      const answer = typeof sample.prediction === 'number' ? sample.prediction : place;
      return { sample, answer, levelOf: (name) => levels[this.#places.get(name) as number] ?? Number.NaN };
    });
}

interface Why {
  explanation: Explanation;
  witness: ExplanationWitness;
}

/** The rows of a model of pixels are pixels in training, and whole cubes later. */
export function nounOf({ inputs: [{ spec, frame }] }: Samples): Noun {
  if (frame.kind === 'table' && frame.origins && !frame.pixels) return 'cube';
  return spec.kind === 'spectrum' && spec.perPixel ? 'pixel' : 'sample';
}

/** As many of the samples as take a few seconds. Nothing for a model that has no background. */
async function explainSome(
  model: OpenModel,
  samples: Samples,
  groups: Group[],
  seed: number,
): Promise<Why | undefined> {
  if (!model.content.background) return undefined;
  const explainer = await Explainer.of(model, { seed });
  const { networkPasses } = explainer.outline;
  const cost = networkPasses > MANY_PASSES ? 'field' : networkPasses > 0 ? 'network' : explainer.method;
  const batches = chunks(fromEachGroup(groups, EXPLAINED[cost]), explainer.batchRows);
  const witness = new ExplanationWitness(explainer.outline);
  const taken = batches.map((rows) => takeSamples(samples, rows));
  return { explanation: await explainer.run(taken, HEAT_MAPS, witness.see), witness };
}

function stripsOf({ workers, file, content }: OpenModel, samples: Samples): Promise<Strip[]> | Strip[] {
  const hasPictures = content.nodes.some((node) => gives(node, 'images') || gives(node, 'subjects'));
  return hasPictures ? workers.run('pictures', { file, frames: soundFrames(samples).frames }) : [];
}

async function featureMaps(
  model: OpenModel,
  samples: Samples,
  values: number[],
  seed: number,
  caveat: string,
): Promise<Content> {
  const { workers, file, batchRows, content } = model;
  const rows = range(Math.min(values.length, batchRows < MAPPED_IF_SLOW ? MAPPED_IF_SLOW : Infinity));
  const parts: Table[] = await Promise.all(
    chunks(rows, batchRows).map((own) =>
      workers.run('modelFeatures', { file, frames: soundFrames(takeSamples(samples, own)).frames }),
    ),
  );
  const reader = content.members.length > 1 ? "the model's heaviest member" : 'the model';
  return mapsSection(
    await workers.run('project', { table: stackRows(parts), seed }),
    groupsOf(content.outcome, values)
      .map((group) => ({ ...group, rows: group.rows.filter((row) => row < rows.length) }))
      .filter((group) => group.rows.length > 0),
    `the features that ${reader} reads${caveat}`,
    nounOf(samples),
  );
}

interface Subject {
  /** In random order, all of them sound. */
  samples: Samples;
  /** For each, the number or the class's place, and what those are. */
  values: number[];
  by: string;
  seed: number;
  /** Without it, some of the samples are explained. */
  why?: Why;
  isTraining?: boolean;
}

export async function evidence(
  model: OpenModel,
  subject: Subject,
): Promise<{ finding?: string; cautions?: string[]; sections: Content[] }> {
  const { samples, values, by, seed } = subject;
  const { outcome } = model.content;
  const groups = groupsOf(outcome, values);
  const shown = fromEachGroup(groups, PICTURES).sort((a, b) => values[a] - values[b]);
  const caveat = subject.isTraining ? '; any that were learned from them flatter the picture' : '';
  const [why, strips, maps] = await Promise.all([
    subject.why ?? explainSome(model, samples, groups, seed),
    stripsOf(model, takeSamples(samples, shown)),
    featureMaps(model, samples, values, seed, caveat),
  ]);
  const labels = shown.map((row): [string, string] => [
    (groups.find(({ rows }) => rows.includes(row)) as Group).label,
    samples.ids[row],
  ]);
  const spectra = section('The spectra', spectraFigures(samples, groups, by, why?.explanation));
  const seen = section('What the model sees', pictureFigures(strips, labels));
  if (!why) return { sections: [spectra, seen, maps] };

  const { explanation, witness } = why;
  const unit = {
    prediction: `predicted ${clipped(outcome.name, 24)}`,
    margin: 'class margin',
    probability: 'class probability',
  }[witness.outline.score];
  const { mapped } = witness;
  const heatMaps =
    mapped.length > 0 &&
    heatMapFigures(
      await stripsOf(model, stackSamples(mapped.map(({ inputs }) => inputs))),
      mapped.map(({ sample }) => sample),
    );
  const wording = { unit, noun: nounOf(samples), classes: outcome.classes };
  const importance = importanceSection(explanation, witness.excerpt.drawn.facts, wording);
  const singles = samplesSection(explanation, subject.why ? 8 : 4, wording, subject.why !== undefined);
  const { length } = explanation.samples;
  const rough = `Bands are explained through a field image, and on only ${counted(length, wording.noun)}. Another seed may rank them differently, so trust only those that stand clear of the others' whiskers.`;
  return {
    finding: findingOf(explanation),
    cautions: [...explanation.notes, ...(explanation.networkPasses > MANY_PASSES && length < STEADY ? [rough] : [])],
    sections: [spectra, importance, section('Heat maps', heatMaps), singles, seen, maps],
  };
}
