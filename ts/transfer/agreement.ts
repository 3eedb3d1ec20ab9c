// Whether paired spectra can be of the same samples. One that cannot would spoil the correction of every later row.
import { type Matrix, rowOf } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import { quantile, range, sum } from '../support/lists.js';
import { slopeOf } from './corrections.js';
import { FEWEST_FILTERED_BANDS, slopes } from './filter.js';

/** A standard whose error is this many times the median was probably mislabelled or badly measured. */
export const SUSPECT = 8;
/** An unusual sample differs more between instruments, but by less than this share of what makes it unusual. */
const UNUSUAL = 0.5;
/** More than one standard in this many is how the instruments differ, and no accident. */
const RARE = 5;

function lengths(rows: Matrix): number[] {
  return range(rows.rows).map((row) => Math.sqrt(sum(rowOf(rows, row).map((value) => value ** 2))));
}

/** Of each row from the median one. */
function distances(rows: Matrix): number[] {
  const { data, cols } = rows;
  const column = (band: number): number[] => range(rows.rows).map((row) => data[row * cols + band]);
  const medians = Float64Array.from(range(cols), (band) => quantile(column(band), 0.5));
  return lengths({ ...rows, data: native.standardize(rows, medians, new Float64Array(cols).fill(1)) });
}

/** The rows whose two spectra differ far more than the others' do. Medians keep them from hiding themselves. */
export function mismatched(from: Matrix, to: Matrix, standards: number): number[] {
  const [wanted, given] = [from, to].map((rows) => (rows.cols < FEWEST_FILTERED_BANDS ? rows : slopes(rows)));
  const own = distances(wanted);
  const usualOwn = quantile(own, 0.5);
  // Either estimate of the gain can be far off: the first where most samples are alike, the second under a baseline.
  const [first, second] = [distances, lengths].map((measure) => {
    const gain = quantile(measure(wanted), 0.5) / quantile(measure(given), 0.5);
    const gaps = distances({ ...wanted, data: wanted.data.map((value, cell) => value - gain * given.data[cell]) });
    const least = Math.max(SUSPECT * quantile(gaps, 0.5), UNUSUAL * usualOwn);
    return gaps.map((gap, row) => gap > Math.max(least, UNUSUAL * own[row]));
  });
  const odd = range(from.rows).filter((row) => first[row] && second[row]);
  return RARE * odd.length <= standards ? odd : [];
}

/** Whether peaks have become troughs, both along the axis and from sample to sample. */
export function areMirrored(from: Matrix, to: Matrix): boolean {
  const [wanted, given] = [from, to].map((rows) => ({
    data: native.columnScale(rows).means,
    rows: rows.cols,
    cols: 1,
  }));
  return slopeOf(to, from) < 0 && slopeOf(given, wanted) < 0;
}
