// An ENVI header, and the data file beside it.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CubeLayout } from '../../native/binding.js';
import { fail } from '../../support/errors.js';
import { range } from '../../support/lists.js';
import { folded } from '../../support/text.js';
import { headerPathOf, readLimited } from '../file-kind.js';

const HEADER_MEGABYTES = 16;
const MOST = { samples: 100_000, lines: 10_000_000, bands: 10_000, lineValues: 20_000_000, pixels: 2 ** 31 };
/** Bytes to a value, by ENVI's code. */
const SIZES: Record<number, number> = { 1: 1, 2: 2, 3: 4, 4: 4, 5: 8, 12: 2, 13: 4, 14: 8, 15: 8 };
const DATA_EXTENSIONS = [
  '',
  '.raw',
  '.img',
  '.dat',
  '.bil',
  '.bip',
  '.bsq',
  '.bin',
  '.hyspex',
  '.cube',
  '.float',
  '.envi',
];
/** No wavelength in nm is this short, so such a list is in micrometres. */
const MICROMETRES_BELOW = 30;

export interface CubeHeader {
  path: string;
  layout: CubeLayout;
  /** For each stored band; its number from 0 if the header has none. */
  wavelengths: number[];
  unit?: string;
  /** The stored bands that the bad-band list leaves, by ascending wavelength. Of two at one wavelength, the first. */
  usable: number[];
  /** What stored values are divided by. */
  scale: number;
  /** The stored value of a saturated reading, if the header says. */
  ceiling?: number;
  /** By value, if it is a classification. */
  classNames?: string[];
  /** Bytes of the data file beyond those described. */
  spare: number;
  /** The lines that place it on the ground, for a raster made from it. */
  georeference: string[];
}

function dataPathOf(headerPath: string): string {
  const stem = basename(headerPath).slice(0, -'.hdr'.length);
  const files = readdirSync(dirname(headerPath), { withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const named = (extension: string): string | undefined =>
    files.find(({ name }) => name.startsWith(stem) && name.slice(stem.length).toLowerCase() === extension)?.name;
  const name = DATA_EXTENSIONS.map(named).find(Boolean);
  if (!name) fail('BAD_CUBE', `${headerPath} has no data file beside it, such as ${stem}.raw; copy both files`);
  return join(dirname(headerPath), name);
}

/** A value in braces may run over many lines, and a line that starts with a semicolon is a comment. */
function fieldsOf(text: string, path: string): Map<string, string> {
  const fields = new Map<string, string>();
  const lines = text.split(/\r\n?|\n/).filter((line) => !line.trimStart().startsWith(';'));
  for (let at = 0; at < lines.length; at++) {
    const equals = lines[at].indexOf('=');
    if (equals < 0) continue;
    const key = folded(lines[at].slice(0, equals).replaceAll('_', ' '));
    const parts = [lines[at].slice(equals + 1).trim()];
    if (parts[0] === '' && lines[at + 1]?.trimStart().startsWith('{')) parts[0] = lines[++at].trim();
    while (parts[0].startsWith('{') && !parts[parts.length - 1].includes('}'))
      parts.push(lines[++at] ?? fail('BAD_CUBE', `${path} is cut short: the brace after "${key}" is never closed`));
    const value = parts.join(' ');
    fields.set(key, value.startsWith('{') ? value.slice(1, value.lastIndexOf('}')).trim() : value);
  }
  return fields;
}

function itemsOf(value: string | undefined): string[] | undefined {
  return value
    ? value
        .replace(/,\s*$/, '')
        .split(',')
        .map((item) => item.trim())
    : undefined;
}

function bandsOf(
  fields: Map<string, string>,
  bands: number,
  refuse: (problem: string) => never,
): Pick<CubeHeader, 'wavelengths' | 'unit' | 'usable'> {
  const list = (key: string): number[] | undefined => {
    const numbers = itemsOf(fields.get(key))?.flatMap((item) =>
      item.split(/\s+/).map((word) => Number(word || Number.NaN)),
    );
    if (numbers && (numbers.length !== bands || !numbers.every(Number.isFinite)))
      refuse(`"${key}" must hold a number for each of the ${bands} bands, and holds ${numbers.length} items`);
    return numbers;
  };
  // GDAL writes the wavelengths into the bands' names.
  const named = itemsOf(fields.get('band names'))?.map((name) => /^(\d+\.?\d*) ?(nm|nano|um|micro)/i.exec(name));
  const inNames =
    named?.length === bands && named.every(Boolean) ? named.map((match) => Number(match?.[1])) : undefined;
  const given = list('wavelength') ?? list('wavelengths') ?? inNames;
  const stated = fields.get('wavelength units') ?? named?.[0]?.[2] ?? '';
  const isMicrons =
    given && !/^index/i.test(stated) && Math.max(...given) < MICROMETRES_BELOW && !given.every(Number.isInteger);
  const isKnown = given && new Set(given).size > 1;
  const wavelengths = isKnown
    ? given.map((band) => (isMicrons ? Number((1000 * band).toPrecision(12)) : band))
    : range(bands);
  const unit = /wavenumber|cm/i.test(stated) ? 'cm-1' : isMicrons || /^n/i.test(stated) ? 'nm' : undefined;
  const good = list('bbl');
  const sorted = range(bands)
    .filter((band) => good?.[band] !== 0)
    .sort((a, b) => wavelengths[a] - wavelengths[b]);
  const usable = sorted.filter((band, place) => wavelengths[band] !== wavelengths[sorted[place - 1]]);
  return { wavelengths, usable, unit: isKnown ? unit : undefined };
}

/** Checks the sizes against the limits and the data file before anything is read or allocated. */
export function readCubeHeader(given: string): CubeHeader {
  const path = headerPathOf(given) ?? given;
  if (!headerPathOf(given) && existsSync(path))
    fail('BAD_CUBE', `${path} is not an ENVI cube: it has no .hdr file beside it`);
  const refuse = (problem: string): never => fail('BAD_CUBE', `${path}: ${problem}`);
  const text = new TextDecoder().decode(readLimited(path, 'an ENVI header', HEADER_MEGABYTES));
  if (!/^\s*ENVI/i.test(text)) refuse('it is not an ENVI header, which starts with the word ENVI');
  const fields = fieldsOf(text, path);
  const number = (key: string, otherwise?: number): number =>
    fields.get(key) ? Number(fields.get(key)?.replace(/\s*;.*/, '')) : (otherwise ?? refuse(`"${key}" is missing`));
  const whole = (key: string, least: number, most: number, otherwise?: number): number => {
    const value = number(key, otherwise);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    return refuse(`"${key}" must be a whole number from ${least} to ${most}, and is "${fields.get(key)}"`);
  };

  const [samples, lines, bands] = (['samples', 'lines', 'bands'] as const).map((key) => whole(key, 1, MOST[key]));
  const size = `${samples} samples x ${lines} lines x ${bands} bands`;
  if (samples * bands > MOST.lineValues || samples * lines > MOST.pixels)
    refuse(`${size} is too large: the limits are ${MOST.lineValues} values to a line and ${MOST.pixels} pixels`);
  const dataType = number('data type');
  if (!SIZES[dataType]) refuse(`"data type" ${fields.get('data type')} is not a real-valued one (1-5 or 12-15)`);
  const interleave = folded(fields.get('interleave') ?? (bands === 1 ? 'bsq' : ''));
  if (interleave !== 'bil' && interleave !== 'bip' && interleave !== 'bsq')
    return refuse(`"interleave" must be bil, bip or bsq, and is "${interleave}"`);
  const unread = ['file compression', 'major frame offsets', 'minor frame offsets'].find((key) =>
    /[1-9]/.test(fields.get(key) ?? ''),
  );
  if (unread) refuse(`"${unread}" is not supported; save the cube again without it`);
  const [offset, scale] = [whole('header offset', 0, 2 ** 40, 0), number('reflectance scale factor', 1)];
  if (!(scale > 0 && scale < Infinity)) refuse('"reflectance scale factor" must be a number above 0');
  const dataPath = path === given ? dataPathOf(path) : given;
  const [needed, held] = [
    offset + samples * lines * bands * SIZES[dataType],
    statSync(dataPath, { throwIfNoEntry: false })?.size ?? 0,
  ];
  if (held < needed)
    fail(
      'BAD_CUBE',
      `${dataPath} is shorter than its header says: ${size} take ${needed} bytes, and it has ${held}; copy it again`,
    );

  const bigEndian = whole('byte order', 0, 1, 0) === 1;
  const ignore = number('data ignore value', Number.NaN);
  return {
    path,
    layout: { dataPath, offset, samples, lines, bands, interleave, dataType, bigEndian, ignore },
    ...bandsOf(fields, bands, refuse),
    scale,
    ceiling: number('ceiling', 2 ** number('bit depth', 0) - 1) || undefined,
    classNames: itemsOf(fields.get('class names')),
    spare: held - needed,
    georeference: ['map info', 'coordinate system string'].flatMap((key) =>
      fields.has(key) ? `${key} = {${fields.get(key)}}` : [],
    ),
  };
}
