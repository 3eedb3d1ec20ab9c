import { unwritten } from '../kernels/memory.js';
import { range } from '../support/lists.js';
import type { Origin } from './cube/source.js';
import { type Frame, type PhotoSource, photosOf } from './frame.js';
import { type Input, type InputSpec, inputTable, widthOf } from './inputs.js';
import { nowhere } from './places.js';
import type { CapturedSample } from './sample.js';
import type { Samples } from './samples.js';

interface Column {
  spec: InputSpec;
  width: number;
  data: Float64Array;
  photos: PhotoSource[];
  /** Set only for the rows that have one. */
  origins: (Origin | undefined)[];
}

function frameOf({ spec, width, data, photos, origins }: Column, rows: number): Frame {
  if (spec.kind === 'photo') return photosOf(photos);
  const table = inputTable(spec, rows * width < data.length ? data.slice(0, rows * width) : data);
  return origins.length > 0 ? { ...table, origins: range(rows).map((row) => origins[row]) } : table;
}

/** Gathers up to `most` samples into columns. Each one's values are copied as it is added. */
export class Packer {
  readonly #columns: Column[] = [];
  readonly #ids: string[] = [];
  readonly #faults: Samples['faults'] = [];

  constructor(specs: InputSpec[], most: number) {
    for (const spec of specs) {
      const width = spec.kind === 'photo' ? 0 : widthOf(spec);
      this.#columns.push({ spec, width, data: unwritten(Float64Array, most * width), photos: [], origins: [] });
    }
  }

  /** Returns how many there are now. */
  add({ id, values, origins, fault }: CapturedSample): number {
    const row = this.#ids.length;
    for (let index = 0; index < this.#columns.length; index++) {
      const column = this.#columns[index];
      if (column.spec.kind === 'photo') column.photos.push((values[index] as PhotoSource) ?? '');
      else column.data.set((values[index] as Float64Array) ?? new Float64Array(column.width), row * column.width);
      if (origins?.[index]) column.origins[row] = origins[index];
    }
    this.#faults.push(fault);
    return this.#ids.push(id);
  }

  pack(): Samples {
    const inputs: Input[] = [];
    for (const column of this.#columns) inputs.push({ spec: column.spec, frame: frameOf(column, this.#ids.length) });
    return { ids: this.#ids, placeOf: nowhere, faults: this.#faults, inputs, columns: [] };
  }
}

export function packSamples(specs: InputSpec[], captured: CapturedSample[]): Samples {
  const packer = new Packer(specs, captured.length);
  for (const sample of captured) packer.add(sample);
  return packer.pack();
}
