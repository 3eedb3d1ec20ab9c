import type { Fault } from '../support/errors.js';
import { concatenated, getOrAdd } from '../support/lists.js';
import type { CubeSource } from './cube/source.js';
import { stackFrames, takeFrame } from './frame.js';
import type { Input, SpectrumSpec } from './inputs.js';

/** A column that is not an input: the target, a group, or a note. */
export interface Column {
  name: string;
  texts: string[];
  /** NaN where the cell is not a number. */
  numbers: number[];
  places: string[];
}

/** Some samples, column by column. Training gets them all at once and scoring in batches. */
export interface Samples {
  ids: string[];
  /** Where each came from, for messages: `lamb.csv line 7`. */
  places: string[];
  /** Why a sample cannot be used. */
  faults: (Fault | undefined)[];
  inputs: Input[];
  columns: Column[];
}

/** Row -1 gives an empty sample. */
export function takeSamples(samples: Samples, rows: readonly number[]): Samples {
  if (rows.length === samples.ids.length && rows.every((row, place) => row === place)) return samples;
  const take = <Item>(items: Item[], empty: Item): Item[] => rows.map((row) => (row < 0 ? empty : items[row]));
  // Columns share their table's places.
  const taken = new Map<string[], string[]>();
  const takePlaces = (places: string[]): string[] => getOrAdd(taken, places, () => take(places, ''));
  return {
    ids: take(samples.ids, ''),
    places: takePlaces(samples.places),
    faults: take(samples.faults, undefined),
    inputs: samples.inputs.map(({ spec, frame }) => ({ spec, frame: takeFrame(frame, rows) })),
    columns: samples.columns.map(({ name, texts, numbers, places }) => ({
      name,
      texts: take(texts, ''),
      numbers: rows.map((row) => (row < 0 ? Number.NaN : numbers[row])),
      places: takePlaces(places),
    })),
  };
}

/** The parts have the same inputs, in the same order, and at least the first one's columns. */
export function stackSamples(parts: readonly Samples[]): Samples {
  const [first] = parts;
  if (parts.length === 1) return first;
  const places = concatenated(parts.map((part) => part.places));
  return {
    ids: concatenated(parts.map((part) => part.ids)),
    places,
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
          places: same.every((c, at) => c.places === parts[at].places)
            ? places
            : concatenated(same.map((c) => c.places)),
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
