// Bands at the ends of spectra that are not measurements: zeros, repeats, blanks.
import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { counted } from '../support/text.js';
import { describeAxis, narrowed } from './axis.js';
import type { SpectrumSpec } from './inputs.js';

/** With fewer rows, equal values could be chance. */
const FEWEST_ROWS = 10;
const FEWEST_BANDS = 3;
/** Padding in this share of the rows is the instrument's doing. */
const MANY_ROWS = 0.1;
/** And this share of the bands is a small loss, however few rows have it. */
const FEW_BANDS = 0.05;

/** How many bands to cut from one end, given each row's padding there. A lone row's is that row's fault. */
function cutFor(padding: Uint32Array, bands: number): number {
  if (!padding.some((length) => length > 0)) return 0;
  const longestFirst = padding
    .filter((length) => length < bands)
    .sort()
    .reverse();
  const usual = longestFirst[Math.max(2, Math.ceil(MANY_ROWS * longestFirst.length)) - 1] ?? 0;
  const slight = longestFirst.filter((length) => length > usual && length <= usual + FEW_BANDS * bands);
  return slight.length > 1 ? slight[0] : usual;
}

/** Nothing if there is no padding, or nothing else. */
export function withoutPadding(spec: SpectrumSpec, spectra: Matrix): { spec: SpectrumSpec; note: string } | undefined {
  const { rows, cols } = spectra;
  if (rows < FEWEST_ROWS) return undefined;
  const padding = native.padding(spectra, true);
  const [low, high] = [cutFor(padding.subarray(0, rows), cols), cutFor(padding.subarray(rows), cols)];
  if (low + high === 0 || cols - low - high < FEWEST_BANDS) return undefined;
  const kept = narrowed(spec, low, cols - high);
  const cut = `${counted(low, 'band')} from the low end of "${spec.name}" and ${high} from the high end`;
  return { spec: kept, note: `trimmed ${cut} as padding or invalid, keeping ${describeAxis(kept.axis, kept.unit)}` };
}
