import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable } from '../support/files.js';
import { CsvFile } from './csv.js';
import { type FileType, headerPathOf, isCubeFile, isFolder, likelyType, readLimited } from './file-kind.js';
import { findSpectralColumns } from './spectral-columns.js';

/** What systems and programs leave beside a user's files. */
const CLUTTER = /(^|[\\/])(\.|~\$|__MACOSX|Thumbs\.db$|desktop\.ini$)/i;

export interface FolderFile {
  path: string;
  /** From the folder down. */
  name: string;
  kind: 'spectra' | 'photo' | 'cube' | 'other';
}

/** Broken files count as what they were meant to be, so that they are reported rather than passed over. */
function kindOf(path: string, { kind, format }: FileType): FolderFile['kind'] {
  if (kind === 'spectra' || kind === 'photo') return kind;
  // A raster of one band is a map or a label image.
  if (kind === 'cube')
    return /^\s*bands\s*=\s*1\s*$/im.test(readLimited(path, 'an ENVI header', 16).toString()) ? 'other' : kind;
  if (kind !== 'table') return format === 'empty' && /\.(csv|tsv|txt)$/i.test(path) ? 'spectra' : 'other';
  try {
    return findSpectralColumns(new CsvFile(path).header, new Set()).length > 0 ? 'spectra' : 'other';
  } catch {
    return 'other';
  }
}

/** Every file in a folder and below it, in order of name. A cube is listed by its header. */
export function filesIn(folder: string): FolderFile[] {
  let names: string[];
  try {
    names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  } catch (error) {
    return unreadable(folder, error);
  }
  return names
    .sort()
    .map((name) => ({ name, path: join(folder, name) }))
    .filter(
      ({ name, path }) => !CLUTTER.test(name) && !isFolder(path) && (!isCubeFile(path) || headerPathOf(path) === path),
    )
    .map((file) => ({ ...file, kind: kindOf(file.path, likelyType(file.path)) }));
}
