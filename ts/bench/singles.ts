// Rows of tables as the samples that a program would give to `predict`.
import type { Input } from '../data/inputs.js';
import type { Sample } from '../data/sample.js';
import type { Samples } from '../data/samples.js';
import { rowOf } from '../kernels/matrix.js';

function fieldsOf({ spec, frame }: Input, row: number): Sample {
  if (frame.kind === 'photos') return { [spec.name]: frame.sources[row] };
  const values = rowOf(frame, row);
  if (spec.kind !== 'spectrum')
    return {
      [spec.name]: Array.from(values, (value, column) => {
        const texts = frame.categories?.[column];
        return texts ? (texts[value] ?? 'unseen in training') : value;
      }),
    };
  const cube = frame.origins?.[row]?.cube;
  if (cube) return { [spec.name]: cube.path, white: cube.white, dark: cube.dark, background: cube.background };
  const bare = new Float64Array(spec.header.length);
  for (const [band, place] of spec.positions.entries()) bare[place] = values[band];
  // The row is calibrated already, and these references leave it as it is.
  const references = spec.references.map((name) => [name, bare.map(() => (name === 'white' ? 1 : 0))]);
  return { [spec.name]: { values: bare, ...Object.fromEntries(references) } };
}

export function sampleAt({ inputs }: Samples, row: number): Sample {
  return Object.assign({}, ...inputs.map((input) => fieldsOf(input, row)));
}
