// Whether a table has a sample in each row, or in each column.
import { folded } from '../support/text.js';
import { findSpectralColumns, type SpectralColumns, unitIn } from './spectral-columns.js';

const AXIS_NAME = /wave ?(length|number)|wellen(l|zahl)|longitud de onda|longueur d.onde|lambda|λ|波长|^(wl|wvl|wn)$/i;
/** Wavelengths and wavenumbers are above this, and most sample numbers start below it. */
const LOWEST_BAND = 100;
const FEWEST_UNNAMED_BANDS = 20;

export function namesAxis(heading: string): boolean {
  return AXIS_NAME.test(heading) || (unitIn(heading) !== undefined && !/\d{2}/.test(heading));
}

/** 0 for numbers that are no axis; 1 for those that count up, as ids do too; 2 for other even steps; 3 with a unit. */
function likeAnAxis(run: SpectralColumns | undefined): number {
  if (!run) return 0;
  const steps = run.header.slice(1).map((band, place) => band - run.header[place]);
  const even = steps.filter((step, place) => place === 0 || Math.abs(Math.log(step / steps[place - 1])) < 0.5);
  if (run.unit) return 3;
  if (Math.max(run.header[0], run.header[steps.length]) < 2 * LOWEST_BAND || even.length < 0.8 * steps.length) return 0;
  return 2 * steps.filter((step) => Math.abs(step) === 1).length > steps.length ? 1 : 2;
}

/** `firstColumn` gives the cells down from the top left one. `known` are the names of columns with a role, but the id. */
export function hasSamplesInColumns(header: string[], firstColumn: () => string[], known: string[]): boolean {
  const names = new Set(known.map(folded));
  const isKnown = (cell: string): boolean => names.has(folded(cell));
  if (header.length < 2 || header.slice(1).some(isKnown)) return false;
  const across = likeAnAxis(findSpectralColumns(header, new Set([0]))[0]);
  // With no header, the top row is the first band and its values, which may look like an axis too.
  if (across >= 2 && !namesAxis(header[0]) && findSpectralColumns(header.slice(0, 9), new Set())[0]?.places[0] !== 0)
    return false;
  const cells = firstColumn();
  const [run] = findSpectralColumns(cells, new Set());
  if (!run) return false;
  const labels = cells.filter((_, row) => !run.places.includes(row));
  if (cells.slice(1).some(isKnown)) return true;
  const down = likeAnAxis(run);
  if (labels.some(namesAxis)) return down > across || (down === 0 && across === 0 && !isKnown(header[0]));
  if (isKnown(header[0])) return down > across && header.slice(1).every((cell) => Number.isNaN(Number(cell)));
  const counts = down === 1 && header[0] !== '' && run.places[0] > 0;
  return down > across && !counts && (down === 3 || run.places.length >= FEWEST_UNNAMED_BANDS);
}
