// What a file is, by its content: extensions vary, and files get misnamed.
import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { native } from '../native/addon.js';
import type { StoredSpectra } from '../native/binding.js';
import { fail } from '../support/errors.js';
import { splitPart, unreadable } from '../support/files.js';

const HEAD_BYTES = 1 << 16;
const MEGABYTE = 1 << 20;
/** A workbook of one spectrum is smaller. */
const ONE_SPECTRUM_BYTES = 1 << 18;

/** A `table` is any workbook, and any text that is not one spectrum. */
export type FileKind = 'spectra' | 'table' | 'photo' | 'cube' | 'model' | 'unknown';

export interface FileType {
  kind: FileKind;
  format: string;
  /** The spectra of a short text, which are read in telling its type. */
  stored?: StoredSpectra;
}

/** Each is matched against the file's first bytes, as Latin-1. */
const MARKS: [RegExp, FileKind, format: string][] = [
  [/^$/, 'unknown', 'empty'],
  [/^(\xef\xbb\xbf)?\s*ENVI\s*[\r\n]/, 'cube', 'ENVI'],
  [/^\xff\xd8\xff/, 'photo', 'JPEG'],
  [/^\x89PNG/, 'photo', 'PNG'],
  [/^(II[*+]\0|MM\0[*+])/, 'photo', 'TIFF'],
  [/^RIFF....WEBP/s, 'photo', 'WebP'],
  [/^GIF8[79]a/, 'photo', 'GIF'],
  [/^....ftyp(....){0,8}avi[fs]/s, 'photo', 'AVIF'],
  [/^....ftyp(hei[cxms]|hev[cx]|m[is]f1)/s, 'photo', 'HEIC'],
  [/^BM....\0{4}/s, 'unknown', 'a BMP image; save it as PNG'],
  [/^PK\p{Cc}{2}/u, 'table', 'xlsx'],
  [/^\xd0\xcf.\xe0/s, 'unknown', 'an old or locked Excel file, or another OLE one; save it as xlsx or text'],
  [/^....\0{4}\{"/s, 'model', 'spectrograde'],
];

/** Only for files whose content says nothing, so that a broken one is reported as what it was meant to be. */
const EXTENSIONS: [RegExp, FileKind][] = [
  [/\.(jpe?g|jpe|jfif|png|tiff?|webp|avif|gif|bmp|hei[cf]|jxl|dng)$/i, 'photo'],
  [/\.(sp[acg]|asd|j?dx|jcm|dpt|jaz|\d{1,3})$/i, 'spectra'],
  [/\.hdr$/i, 'cube'],
  [/\.sgm$/i, 'model'],
];

export function typeOfBytes(bytes: Uint8Array): FileType {
  const start = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1', 0, 1024);
  const mark = MARKS.find(([pattern]) => pattern.test(start));
  if (mark) return { kind: mark[1], format: mark[2] };
  const found = native.recogniseSpectra(bytes.subarray(0, HEAD_BYTES));
  if (found) return { kind: 'spectra', format: found.format, stored: found.stored };
  return start.includes('\0') && !/^(\xff\xfe|\xfe\xff)/.test(start)
    ? { kind: 'unknown', format: 'binary (it has NUL bytes), in no format that spectrograde reads' }
    : { kind: 'table', format: 'text' };
}

/** Enough of a file to tell its type. */
export interface Head {
  bytes: Buffer;
  isWhole: boolean;
  type: FileType;
}

/** Reused, since most files are far shorter than it. */
const scratch = Buffer.allocUnsafe(HEAD_BYTES);

/** To open anything but a regular file could wait for ever, so that is checked unless it is known. */
export function headOf(path: string, isRegular: boolean = false): Head {
  if (!isRegular) sizeOf(path);
  try {
    const file = openSync(path, 'r');
    try {
      const bytes = Buffer.from(scratch.subarray(0, readSync(file, scratch)));
      return { bytes, isWhole: bytes.length < HEAD_BYTES, type: typeOfBytes(bytes) };
    } finally {
      closeSync(file);
    }
  } catch (error) {
    return unreadable(path, error);
  }
}

export function readableHead(path: string, isRegular?: boolean): Head | undefined {
  try {
    return headOf(path, isRegular);
  } catch {
    // Whoever reads the file says what is wrong with it.
    return undefined;
  }
}

export function typeOfFile(path: string): FileType {
  return headOf(path).type;
}

/** The text of a workbook's only sheet, if that is one spectrum, as when an instrument's CSV is saved as xlsx. */
export function spectrumInWorkbook(path: string): Uint8Array | undefined {
  try {
    const sheet = sizeOf(path) <= ONE_SPECTRUM_BYTES ? native.readSheet(readFileSync(path)) : undefined;
    return sheet?.others.length === 0 && native.recogniseSpectra(sheet.text) ? sheet.text : undefined;
  } catch {
    // The table reader says what is wrong with it.
    return undefined;
  }
}

export function kindByName(path: string): FileKind | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1];
}

/** The ENVI header that `path` is, or that lies beside it. */
export function headerPathOf(path: string): string | undefined {
  const stems = [path, join(dirname(path), parse(path).name)];
  return /\.hdr$/i.test(path) ? path : stems.flatMap((stem) => [`${stem}.hdr`, `${stem}.HDR`]).find(existsSync);
}

/** Either of a cube's two files. Its data has no mark of its own, and a preview or a table may share its name. */
export function isCubeFile(path: string): boolean {
  return (
    !/\.(csv|tsv|txt|xlsx|xml|json|log)$/i.test(path) &&
    (kindByName(path) ?? 'cube') === 'cube' &&
    headerPathOf(path) !== undefined
  );
}

/** What a file is, or was meant to be if it is missing or broken. */
export function likelyType(path: string, head: Head | undefined = readableHead(splitPart(path)[0])): FileType {
  const [file] = splitPart(path);
  const type: FileType = head?.type ?? { kind: 'unknown', format: 'unreadable' };
  if (isCubeFile(file)) return { kind: 'cube', format: 'ENVI' };
  if (type.format === 'xlsx' && file === path && spectrumInWorkbook(file)) return { kind: 'spectra', format: 'text' };
  const isVague = type.kind === 'unknown' || (type.kind === 'table' && type.format === 'text');
  const named = isVague ? kindByName(file) : undefined;
  // A name that ends in a number is too common to make spectra of a text.
  return named && !(type.kind === 'table' && /\.\d+$/.test(file)) ? { ...type, kind: named } : type;
}

/** As it ends the sentence "the file is ...". */
export function describeType({ kind, format }: FileType): string {
  const phrases: Partial<Record<FileKind, string>> = {
    unknown: format,
    table: format === 'text' ? 'text' : 'a workbook or zip archive',
    spectra: `a file of spectra (${format})`,
    model: 'a model',
  };
  return phrases[kind] ?? `a ${kind} (${format})`;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function sizeOf(path: string): number {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    return stats.size;
  } catch (error) {
    return unreadable(path, error);
  }
}

/** The whole of a file that may take `megabytes` at most. */
export function readLimited(path: string, what: string, megabytes: number): Buffer {
  const size = Math.ceil(sizeOf(path) / MEGABYTE);
  if (size > megabytes) fail('UNREADABLE_FILE', `${path} takes ${size} MB, and ${what} may take ${megabytes} MB`);
  try {
    return readFileSync(path);
  } catch (error) {
    return unreadable(path, error);
  }
}
