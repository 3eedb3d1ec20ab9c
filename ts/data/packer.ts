import { unwritten } from '../kernels/memory.js';
import { type PhotoSource, photosOf } from './frame.js';
import { type Input, type InputSpec, inputTable, widthOf } from './inputs.js';
import { nowhere } from './places.js';
import type { CapturedSample } from './sample.js';
import type { Samples } from './samples.js';

/** Gathers up to `most` samples into columns. Each one's values are copied as it is added. */
export class Packer {
  readonly #specs: InputSpec[];
  readonly #samples: CapturedSample[] = [];
  readonly #tables: (Float64Array | undefined)[];

  constructor(specs: InputSpec[], most: number) {
    this.#specs = specs;
    this.#tables = specs.map((spec) =>
      spec.kind === 'photo' ? undefined : unwritten(Float64Array, most * widthOf(spec)),
    );
  }

  /** Returns how many there are now. */
  add(sample: CapturedSample): number {
    for (let index = 0; index < this.#specs.length; index++) {
      const [spec, table, values] = [this.#specs[index], this.#tables[index], sample.values[index]];
      if (spec.kind === 'photo') continue;
      table?.set((values as Float64Array) ?? new Float64Array(widthOf(spec)), this.#samples.length * widthOf(spec));
    }
    return this.#samples.push(sample);
  }

  pack(): Samples {
    const samples = this.#samples;
    const inputs = this.#specs.map((spec, index): Input => {
      if (spec.kind === 'photo')
        return { spec, frame: photosOf(samples.map(({ values }) => (values[index] as PhotoSource) ?? '')) };
      const [table, length] = [this.#tables[index] as Float64Array, samples.length * widthOf(spec)];
      const frame = inputTable(spec, length < table.length ? table.slice(0, length) : table);
      const origins = samples.map((sample) => sample.origins?.[index]);
      return { spec, frame: origins.some(Boolean) ? { ...frame, origins } : frame };
    });
    return {
      ids: samples.map(({ id }) => id),
      placeOf: nowhere,
      faults: samples.map(({ fault }) => fault),
      inputs,
      columns: [],
    };
  }
}

export function packSamples(specs: InputSpec[], captured: CapturedSample[]): Samples {
  const packer = new Packer(specs, captured.length);
  for (const sample of captured) packer.add(sample);
  return packer.pack();
}
