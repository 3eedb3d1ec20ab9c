import type { Background } from './cube/source.js';
import { type Frame, type Table, tableOf } from './frame.js';

export type Reference = 'white' | 'dark';

export type Quantity = 'absorbance' | 'reflectance' | 'transmittance' | 'Kubelka-Munk' | 'raw counts';

/** The size and shape of the training spectra, at a few bands spread over the axis. */
export interface Scale {
  /** The smallest and largest root mean square. */
  sizes: [number, number];
  /** The mean spectrum, each one counting at the same size. */
  profile: number[];
  /** The lowest correlation with `profile`. */
  leastLikeness: number;
  /** Whether any begins or ends with zeros, or with repeats. */
  zeroEnds: boolean;
}

export interface SpectrumSpec {
  kind: 'spectrum';
  name: string;
  /** The bands in use, ascending. */
  axis: number[];
  unit?: string;
  /** The numbers that headed the training data's columns, in its order. A bare array is laid out like them. */
  header: number[];
  /** Where in `header` each band of `axis` is. */
  positions: number[];
  /** The references that calibrate each spectrum. */
  references: Reference[];
  /** What the training files said that their values are. */
  quantity?: Quantity;
  scale?: Scale;
  /** If the training spectra came from cubes, how those were masked. */
  background?: Background;
  /** Whether they were single pixels, so that a cube is scored by its pixels and not by its mean. */
  perPixel?: boolean;
}

export interface FeaturesSpec {
  kind: 'features';
  name: string;
  columns: string[];
  /** For each text column, the texts seen in training. Absent when every column is numeric. */
  categories?: (string[] | null)[];
}

export interface PhotoSpec {
  kind: 'photo';
  name: string;
}

/** What an input is, and so what a sample must bring for it. */
export type InputSpec = SpectrumSpec | FeaturesSpec | PhotoSpec;

export interface Input {
  spec: InputSpec;
  frame: Frame;
}

/** The name that stands for an input when it is the only one of its kind. */
export const USUAL_NAME: Record<InputSpec['kind'], string> = {
  spectrum: 'spectrum',
  photo: 'photo',
  features: 'sensor',
};

export function findInput(specs: readonly InputSpec[], name: string): InputSpec | undefined {
  const alike = specs.filter((spec) => USUAL_NAME[spec.kind] === name);
  return specs.find((spec) => spec.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
}

const columnNames = new WeakMap<InputSpec, string[]>();

export function inputTable(spec: SpectrumSpec | FeaturesSpec, data: Float64Array): Table {
  const axis = spec.kind === 'spectrum' ? spec.axis : undefined;
  const prefix = spec.name === USUAL_NAME.spectrum ? '' : `${spec.name}.`;
  const names =
    columnNames.get(spec) ?? (spec.kind === 'spectrum' ? spec.axis : spec.columns).map((name) => prefix + name);
  columnNames.set(spec, names);
  const table = tableOf(data, names, axis);
  return spec.kind === 'features' && spec.categories ? { ...table, categories: spec.categories } : table;
}

export function widthOf(spec: SpectrumSpec | FeaturesSpec): number {
  return spec.kind === 'spectrum' ? spec.axis.length : spec.columns.length;
}
