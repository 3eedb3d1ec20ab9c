import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { unreadable } from '../support/files.js';
import { CsvFile } from './csv.js';
import {
  type FileType,
  type Head,
  headerPathOf,
  isCubeFile,
  isFolder,
  likelyType,
  readableHead,
  readLimited,
} from './file-kind.js';
import { findSpectralColumns } from './spectral-columns.js';

/** What systems and programs leave beside a user's files, such as ours while it writes results there. */
const CLUTTER = /^(\.|~\$|__MACOSX|Thumbs\.db$|desktop\.ini$)|\.(csv|jsonl?)\.([0-9a-f]{8}\.tmp|resume)$/i;

export interface FolderFile {
  path: string;
  /** From the folder down. */
  name: string;
  kind: 'spectra' | 'photo' | 'cube' | 'other';
  /** Unless it cannot be read. */
  head?: Head;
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

/** From the folder down, each with whether it is known to be a regular file. */
function namesIn(folder: string, prefix: string = '', found: Map<string, boolean> = new Map()): Map<string, boolean> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (CLUTTER.test(entry.name)) continue;
    const isBranch = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name)));
    if (isBranch) namesIn(join(folder, entry.name), prefix + entry.name + sep, found);
    else found.set(prefix + entry.name, entry.isFile());
  }
  return found;
}

/** Every file in a folder and below it, in order of name. Each is opened when it is reached. A cube is listed by its header. */
export function filesIn(folder: string): Iterable<FolderFile> {
  let found: Map<string, boolean>;
  try {
    found = namesIn(folder);
  } catch (error) {
    return unreadable(folder, error);
  }
  const names = [...found.keys()].sort();
  return {
    *[Symbol.iterator](): Generator<FolderFile> {
      for (const name of names) {
        const path = join(folder, name);
        if (isCubeFile(path) && headerPathOf(path) !== path) continue;
        const head = readableHead(path, found.get(name));
        yield { name, path, head, kind: kindOf(path, likelyType(path, head)) };
      }
    },
  };
}
