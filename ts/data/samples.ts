import type { Fault } from '../support/errors.js';
import { concatenated } from '../support/lists.js';
import type { CubeSource } from './cube/source.js';
import { stackFrames, takeFrame } from './frame.js';
import type { Input, SpectrumSpec } from './inputs.js';
import { type PlaceOf, stackPlaces, takePlaces } from './places.js';

/** A column that is not an input: the target, a group, or a note. */
export interface Column {
  name: string;
  texts: string[];
  /** NaN where the cell is not a number. */
  numbers: number[];
  placeOf: PlaceOf;
}

/** Some samples, column by column. Training gets them all at once and scoring in batches. */
export interface Samples {
  ids: string[];
  placeOf: PlaceOf;
  /** Why a sample cannot be used. */
  faults: (Fault | undefined)[];
  inputs: Input[];
  columns: Column[];
}

/** Row -1 gives an empty sample. */
export function takeSamples(samples: Samples, rows: readonly number[]): Samples {
  if (rows.length === samples.ids.length && rows.every((row, place) => row === place)) return samples;
  const take = <Item>(items: Item[], empty: Item): Item[] => rows.map((row) => (row < 0 ? empty : items[row]));
  return {
    ids: take(samples.ids, ''),
    placeOf: takePlaces(samples.placeOf, rows),
    faults: take(samples.faults, undefined),
    inputs: samples.inputs.map(({ spec, frame }) => ({ spec, frame: takeFrame(frame, rows) })),
    columns: samples.columns.map(({ name, texts, numbers, placeOf }) => ({
      name,
      texts: take(texts, ''),
      numbers: rows.map((row) => (row < 0 ? Number.NaN : numbers[row])),
      placeOf: takePlaces(placeOf, rows),
    })),
  };
}

/** The parts have the same inputs, in the same order, and at least the first one's columns. */
export function stackSamples(parts: readonly Samples[]): Samples {
  const [first] = parts;
  if (parts.length === 1) return first;
  const sizes = parts.map(({ ids }) => ids.length);
  return {
    ids: concatenated(parts.map((part) => part.ids)),
    placeOf: stackPlaces(
      parts.map((part) => part.placeOf),
      sizes,
    ),
    faults: concatenated(parts.map((part) => part.faults)),
    inputs: first.inputs.map(({ spec }, place) => ({
      spec,
      frame: stackFrames(parts.map((part) => part.inputs[place].frame)),
    })),
    columns: first.columns.flatMap(({ name }) => {
      const same = parts.map((part) => columnOf(part, name)).filter((column) => column !== undefined);
      if (same.length < parts.length) return [];
      return [
        {
          name,
          texts: concatenated(same.map((c) => c.texts)),
          numbers: concatenated(same.map((c) => c.numbers)),
          placeOf: stackPlaces(
            same.map((c) => c.placeOf),
            sizes,
          ),
        },
      ];
    }),
  };
}

export function columnOf({ columns }: Samples, name: string): Column | undefined {
  return columns.find((column) => column.name === name);
}

/** The first input whose every row is the mean of a cube. */
export function cubesOf({ inputs }: Samples): { spec: SpectrumSpec; sources: CubeSource[] } | undefined {
  for (const { spec, frame } of inputs) {
    const sources =
      frame.kind === 'table' && !frame.pixels ? frame.origins?.flatMap((origin) => origin?.cube ?? []) : undefined;
    if (spec.kind === 'spectrum' && sources?.length === frame.rows) return { spec, sources };
  }
  return undefined;
}

/** Whether the target is label images. */
export function isPainted(samples: Samples): boolean {
  return cubesOf(samples)?.sources.some(({ labels }) => labels !== undefined) ?? false;
}
