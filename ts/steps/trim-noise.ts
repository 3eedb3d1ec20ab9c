import { z } from 'zod';
import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { quantile, range } from '../support/lists.js';
import { keepsColumns } from './columnwise.js';
import { axisOf, transform } from './step.js';

const DEFAULT_FACTOR = 20;
const FEWEST_BANDS = 40;
/** An end is noise, rather than a sharp peak, when this share of its variance is band to band. Noise is often smoothed. */
const JAGGED = 0.03;

/** The bands left after cutting each end back to where its noise falls to `factor` times the median band's. */
export function quietBands(spectra: Matrix, factor: number = DEFAULT_FACTOR): number[] {
  const bands = range(spectra.cols);
  if (spectra.cols < FEWEST_BANDS) return bands;
  const [noise, { deviations }] = [native.noiseVariances(spectra), native.columnScale(spectra)];
  const limit = factor ** 2 * quantile(noise, 0.5);
  const patience = Math.ceil(spectra.cols / 100) + 2;
  const noisyRun = (inward: number[]): number => {
    let length = 0;
    for (let place = 0; place < length + patience && place < spectra.cols / 3; place++)
      if (noise[inward[place]] > limit) length = place + 1;
    const shares = inward.slice(0, length).map((band) => noise[band] / deviations[band] ** 2);
    return length > 0 && quantile(shares, 0.5) > JAGGED ? length : 0;
  };
  return bands.slice(noisyRun(bands), spectra.cols - noisyRun(bands.toReversed()));
}

/** Past a detector's range the values are wild, and would swamp SNV and every distance. */
export const trimNoise = transform({
  name: 'trim-noise',
  role: 'learned',
  ...keepsColumns,
  settings: z.strictObject({ factor: z.number().gt(1).default(DEFAULT_FACTOR) }),
  fit(input, { factor }, { note }) {
    const [axis, kept] = [axisOf(input), quietBands(input, factor)];
    if (kept.length < input.cols)
      note(
        `trimmed ${input.cols - kept.length} noisy bands from the ends, keeping ${axis[kept[0]]} to ${axis[kept[kept.length - 1]]}`,
      );
    return { names: kept.map((band) => input.names[band]) };
  },
});
