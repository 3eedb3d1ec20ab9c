// Whether a table has a sample in each row, or in each column.
import { native } from '../native/addon.js';
import { folded } from '../support/text.js';
import { findSpectralColumns, type SpectralColumns } from './spectral-columns.js';

const COUNTER = /^(|#|no\.?|index|unnamed: 0|pixel|channel|band)$/i;
/** Any axis of wavelengths or wavenumbers reaches this. */
const LOWEST_TOP = 200;
const HEADINGS_TO_JUDGE = 64;
const FEWEST_UNNAMED_BANDS = 20;

/** 1 if row or pixel numbers stand before a column of bands, as pandas and R write them; else 0. */
export function axisColumn(header: string[]): number {
  return Number(COUNTER.test(header[0]) && native.namesAxis(header[1] ?? ''));
}

/** 0 for numbers that are no axis; 1 for those that count up, as ids do too; 2 for other even steps; 3 with a unit. */
function likeAnAxis(run: SpectralColumns | undefined): number {
  if (!run) return 0;
  const steps = run.header.slice(1).map((band, place) => band - run.header[place]);
  const even = steps.filter((step, place) => place === 0 || Math.abs(Math.log(step / steps[place - 1])) < 0.5);
  if (run.unit) return 3;
  if (Math.max(run.header[0], run.header[steps.length]) < LOWEST_TOP || even.length < 0.8 * steps.length) return 0;
  return 2 * steps.filter((step) => Math.abs(step) === 1).length > steps.length ? 1 : 2;
}

/** Most tables show it in their header alone. `known` are the names of columns with a role, but the id. */
export function plainlyInRows(header: string[], known: string[]): boolean {
  const names = new Set(known.map(folded));
  if (header.length < 2 || header.slice(1).some((cell) => names.has(folded(cell)))) return true;
  const [run] = findSpectralColumns(header.slice(0, HEADINGS_TO_JUDGE), new Set());
  // With no header, the top row is the first band and its values, which may look like an axis too.
  return likeAnAxis(run) >= 2 && run.places[0] > 0 && !native.namesAxis(header[0]);
}

/** From a table's top row, and its cells from the top left one down. */
export function hasSamplesInColumns(top: string[], cells: string[], known: string[]): boolean {
  const [run] = findSpectralColumns(cells, new Set());
  if (!run || plainlyInRows(top, known)) return false;
  const isKnown = (cell: string): boolean => known.some((name) => folded(name) === folded(cell));
  if (cells.slice(1).some(isKnown)) return true;
  const [down, across] = [likeAnAxis(run), likeAnAxis(findSpectralColumns(top, new Set([0]))[0])];
  const labels = cells.filter((_, row) => !run.places.includes(row));
  if (labels.some((label) => native.namesAxis(label)))
    return down > across || (down === 0 && across === 0 && !isKnown(top[0]));
  if (isKnown(top[0])) return down > across && top.slice(1).every((cell) => Number.isNaN(Number(cell)));
  // Bands 1 apart are many, and start at a round number.
  const couldBeIds =
    down === 1 && ((top[0] !== '' && run.places[0] > 0) || run.header[0] % 10 !== 0 || run.places.length < 100);
  return down > across && !couldBeIds && (down === 3 || run.places.length >= FEWEST_UNNAMED_BANDS);
}
