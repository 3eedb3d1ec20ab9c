// The spectra in one file: an instrument's own, or a table of them.
import { rowOf, toArray } from '../kernels/matrix.js';
import { native } from '../native/addon.js';
import type { StoredSpectra } from '../native/binding.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { lastReading } from '../support/file-stamp.js';
import { splitPart } from '../support/files.js';
import { counted } from '../support/text.js';
import type { Bands } from './axis.js';
import { CsvFile } from './csv.js';
import { describeType, type Head, headOf, kindByName, readLimited, spectrumInWorkbook } from './file-kind.js';
import { findSpectralColumns } from './spectral-columns.js';

const MOST_MEGABYTES = 64;
const MOST_VALUES = 10_000_000;

export interface Spectrum extends Bands {
  values: Float64Array;
  /** Which block or column of its file it is, where there was a choice. */
  choice?: string;
}

export interface SpectraFile {
  format: string;
  spectra: Spectrum[];
}

export function readSpectraFile(path: string, { bytes, isWhole, type }: Head = headOf(path)): SpectraFile {
  const sheet = type.format === 'xlsx' && spectrumInWorkbook(path);
  if (sheet) return { format: type.format, spectra: instrumentSpectra(sheet, path) };
  if (type.kind === 'table') return { format: type.format, spectra: tableSpectra(path) };
  if (type.kind !== 'spectra') fail('BAD_SPECTRUM', `${path} holds no spectrum: it is ${describeType(type)}`);
  const file = isWhole ? bytes : readLimited(path, 'a file of spectra', MOST_MEGABYTES);
  return { format: type.format, spectra: instrumentSpectra(file, path, type.stored) };
}

function instrumentSpectra(bytes: Uint8Array, name: string, stored?: StoredSpectra): Spectrum[] {
  try {
    const { spectra, choice } = stored ?? native.readSpectra(bytes);
    let header: number[] = [];
    const withHeader = ({ axis, ...spectrum }: (typeof spectra)[number]): Spectrum => {
      if (axis) header = toArray(axis);
      return { header, choice, ...spectrum };
    };
    return spectra.map(withHeader);
  } catch (error) {
    const { code, message } = faultOf(error);
    return raise(faultAt(name, { code: code === 'INTERNAL' ? code : 'BAD_SPECTRUM', message }));
  }
}

function tableSpectra(path: string): Spectrum[] {
  const file = new CsvFile(path);
  const [run] = findSpectralColumns(file.header, new Set(), file.unit);
  const most = Math.floor(MOST_VALUES / (run?.places.length ?? 1));
  const batch = run && file.firstRows(most + 1, { numbers: run.places });
  if (!run || batch.lines.length === 0) {
    const what = kindByName(path) === 'spectra' ? 'is cut short or misnamed, and holds' : 'holds';
    fail('BAD_SPECTRUM', `${path} ${what} no spectrum: neither rows of band and value, nor columns headed by bands`);
  }
  if (batch.lines.length > most)
    fail('BAD_SPECTRUM', `${path} has over ${MOST_VALUES} values; give it by itself, as a table`);
  // A cell that is not a number matters only if its band is used.
  for (const fault of batch.faults.filter(({ column }) => column === undefined))
    fail('BAD_TABLE', `${file.placesOf(batch.lines)(fault.row)}: ${file.describeFault(fault)}`);
  const matrix = { data: batch.numbers, rows: batch.lines.length, cols: run.places.length };
  return batch.lines.map((_, row) => ({ header: run.header, unit: run.unit, values: rowOf(matrix, row) }));
}

/** How a table names one of a file's spectra. */
export function partPath(path: string, index: number, count: number): string {
  return count > 1 ? `${path}#${index + 1}` : path;
}

/** The rows of a table tend to name a file's spectra one after the other. */
const lastSeveral = lastReading<Spectrum[]>();

export function readSpectrumBytes(bytes: Buffer): Spectrum {
  if (bytes.length > MOST_MEGABYTES << 20) fail('BAD_SPECTRUM', `a file of spectra may take ${MOST_MEGABYTES} MB`);
  const spectra = instrumentSpectra(bytes, 'the spectrum');
  return spectra.length === 1
    ? spectra[0]
    : fail('BAD_SPECTRUM', `the Buffer holds ${spectra.length} spectra, not one`);
}

/** `path` is a file of one spectrum, or `FILE#N`. */
export function readSpectrumFile(path: string): Spectrum {
  const [file, part] = splitPart(path);
  const spectra =
    part === undefined ? readSpectraFile(file).spectra : lastSeveral(file, () => readSpectraFile(file).spectra);
  const held = `${file} holds ${counted(spectra.length, 'spectrum', 'spectra')}`;
  if (part === undefined && spectra.length > 1) fail('BAD_SPECTRUM', `${held}; name one, as in ${file}#1`);
  return spectra[Number(part ?? 1) - 1] ?? fail('BAD_SPECTRUM', `${held}, and none is number "${part}"`);
}
