import type { FileKind } from '../data/file-kind.js';
import type { Quantity } from '../data/inputs.js';

/** What is in a file. Beyond these, each kind has its own fields. */
export interface Inspection extends Partial<SpectraFound> {
  kind: FileKind | 'folder';
  format: string;
  /** What was found, and what would be used. */
  notes: string[];
  /** What looks wrong. */
  warnings: string[];
  [field: string]: unknown;
}

/** For an instrument's file, and for a table with spectra. */
export interface SpectraFound {
  count: number;
  /** Null unless the file or the options state it. */
  unit: string | null;
  /** Ascending. */
  axis: number[];
  /** The first spectrum's values on `axis`, NaN where it has none. */
  first: number[];
  quantity: Quantity | null;
}
