// A model against label images: every labelled pixel is a result.

import { readLabels } from '../data/cube/labels.js';
import type { CubeSource } from '../data/cube/source.js';
import type { Table } from '../data/frame.js';
import { nowhere } from '../data/places.js';
import { columnOf, type Samples } from '../data/samples.js';
import { classPlaces } from '../data/target.js';
import type { Evaluation } from '../model/evaluation.js';
import type { OpenModel } from '../model/fitted.js';
import type { Destination } from '../report/option.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { sum } from '../support/lists.js';
import { counted, listed } from '../support/text.js';
import { metricsOfCounts } from '../training/metrics.js';
import { startMapping } from './mapping.js';

interface Request {
  target: string;
  /** The classes that the values 1, 2 and so on stand for, if not those of training. */
  names?: string[];
  report?: Destination;
  given: unknown;
}

async function paintedCubes(
  batches: AsyncIterable<Samples>,
  target: string,
): Promise<{ id: string; place: string; source?: CubeSource }[]> {
  const cubes = [];
  for await (const samples of batches) {
    for (const [row, text] of columnOf(samples, target)?.texts.entries() ?? []) {
      const [id, place, fault, [{ frame }]] = [
        samples.ids[row],
        samples.placeOf(row),
        samples.faults[row],
        samples.inputs,
      ];
      const source = (frame as Table).origins?.[row]?.cube;
      if (text !== '' && fault) raise(fault);
      if (text !== '' && !source?.labels)
        fail('BAD_TARGET', `${place}: "${target}" holds "${text}" where other rows name a label image`);
      cubes.push({ id, place, source: text === '' ? undefined : source });
    }
  }
  return cubes;
}

export async function evaluatePixels(
  model: OpenModel,
  batches: AsyncIterable<Samples>,
  request: Request,
): Promise<Evaluation> {
  const all = await paintedCubes(batches, request.target);
  const cubes = all.flatMap(({ source, ...row }) => (source ? { ...row, source } : []));
  const { outcome, roles } = model.content;
  if (outcome.task === 'regress')
    fail('BAD_TARGET', `the model predicts numbers, and ${cubes[0].source.labels} is an image of classes`);
  const classes = [...outcome.classes];
  /** For each true class, how many pixels got each of the model's classes, and lastly none. */
  const counts: number[][] = classes.map(() => []);
  const unscored: Evaluation['unscored'] = [];
  for (const { id, place, source } of cubes) {
    const { cube, strips } = await startMapping(model, source).catch((error) => raise(faultAt(place, faultOf(error))));
    const { pixels, names } = await readLabels(source.labels as string, cube.header, request.names ?? roles.labels);
    const placesOf = (): Float64Array =>
      classPlaces({ name: '', placeOf: nowhere, texts: names, numbers: names.map(Number) }, classes);
    classes.push(...new Set(names.filter((_, label) => placesOf()[label] < 0)));
    const [truths, none, { samples }] = [placesOf(), outcome.classes.length, cube.header.layout];
    for (const truth of truths) if (!counts[truth]?.length) counts[truth] = Array(none + 1).fill(0);
    const labelsOf = ({ first, count }: { first: number; count: number }): Uint8Array =>
      pixels.subarray(first * samples, (first + count) * samples);
    let masked = 0;
    for await (const strip of strips((strip) => labelsOf(strip).some(Boolean))) {
      const labels = labelsOf(strip);
      for (let pixel = 0; pixel < labels.length; pixel++) {
        if (labels[pixel] === 0) continue;
        const isMasked = Number.isNaN(strip.values[pixel]);
        counts[truths[labels[pixel] - 1]][isMasked ? none : strip.values[pixel]]++;
        masked += Number(isMasked);
      }
    }
    if (masked > 0)
      unscored.push({ id, detail: `${place}: ${counted(masked, 'labelled pixel is', 'labelled pixels are')} masked` });
  }
  const confusion = classes.map((_, truth) =>
    classes.map((_, answer) => (answer < outcome.classes.length ? (counts[truth][answer] ?? 0) : 0)),
  );
  const actual = counts.map(sum);
  if (sum(actual) === 0) fail('TOO_FEW_ROWS', `${cubes[0].source.labels} has no labelled pixel`);
  if (sum(actual.slice(0, outcome.classes.length)) === 0)
    fail(
      'BAD_TARGET',
      `${cubes[0].source.labels} holds ${listed(classes.slice(outcome.classes.length))}, and the model's classes are ${listed(outcome.classes)}; name the values 1, 2 and so on with --classes`,
    );
  const evaluation = {
    ...metricsOfCounts(confusion, actual, classes),
    unscored,
    unlabelled: all.length - cubes.length,
  };
  if (request.report)
    await (await import('../report/reports.js')).reportPixels(request.report, model, evaluation, {
      ...request,
      cubes: cubes.length,
      baseline: Math.max(...actual) / sum(actual),
    });
  return evaluation;
}
