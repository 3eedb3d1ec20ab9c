import { z } from 'zod';
import { describeType, type FileKind, isFolder, likelyType, typeOfFile } from '../data/file-kind.js';
import { type TableOptions, tableOptions } from '../data/options.js';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { splitPart } from '../support/files.js';
import { inspectCube } from './cube.js';
import { inspectFolder } from './folder.js';
import type { Inspection } from './inspection.js';
import { inspectModel } from './model.js';
import { inspectPhoto } from './photo.js';
import { inspectSpectra } from './spectra.js';
import { inspectTable } from './table.js';

const INSPECTORS: Record<FileKind, (path: string, options: TableOptions) => Inspection | Promise<Inspection>> = {
  spectra: inspectSpectra,
  table: inspectTable,
  photo: inspectPhoto,
  cube: inspectCube,
  model: inspectModel,
  unknown: (path) => fail('UNREADABLE_FILE', `${path} is ${describeType(typeOfFile(splitPart(path)[0]))}`),
};

/** What a file or folder holds, what would be used, and what looks wrong. Throws if it cannot be read at all. */
export async function inspect(path: string, options: TableOptions = {}): Promise<Inspection> {
  checked(z.string().min(1), path, 'INVALID_OPTION', 'path');
  checked(tableOptions, options, 'INVALID_OPTION', 'options');
  if (isFolder(path)) return inspectFolder(path);
  const { kind, format } = likelyType(path);
  // Two columns of numbers are a spectrum, unless the options name one of them.
  return INSPECTORS[format === 'text' && (options.target || options.id) ? 'table' : kind](path, options);
}
