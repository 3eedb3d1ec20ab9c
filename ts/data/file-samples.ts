// Photos, instrument files and folders of them, given to a model with no table.
import { resolve } from 'node:path';
import { fail, faultAt, faultOf } from '../support/errors.js';
import { splitPart } from '../support/files.js';
import { counted, listed } from '../support/text.js';
import { headerPathOf, isCubeFile, isFolder, likelyType } from './file-kind.js';
import { type FolderFile, filesIn } from './folder.js';
import type { InputSpec, SpectrumSpec } from './inputs.js';
import { type CheckedTableOptions, targetColumns } from './options.js';
import { packSamples } from './packer.js';
import { type CapturedSample, captureSample } from './sample.js';
import type { Samples } from './samples.js';
import { calibrator, checkNumbers, checkReferences, placed, REFERENCES } from './spectrum.js';
import { partPath, readSpectraFile, readSpectrumFile, type Spectrum } from './spectrum-file.js';

/** Two columns of numbers could be a small table too, and are one where the model or the options call for tables. */
export function areLooseFiles(paths: string[], specs: InputSpec[], options: CheckedTableOptions): boolean {
  if (targetColumns(options).length > 0) return false;
  const { id, join, where, specimen } = options;
  const joins = id || join || ((where || specimen?.length) && paths.some((path) => likelyType(path).kind === 'table'));
  const takesText = specs.length === 1 && specs[0].kind === 'spectrum' && !joins;
  return paths.some((path) => {
    const { kind, format } = likelyType(path);
    return (
      isFolder(path) || kind === 'photo' || kind === 'cube' || (kind === 'spectra' && (format !== 'text' || takesText))
    );
  });
}

export function* fileSamples(
  paths: string[],
  specs: InputSpec[],
  options: CheckedTableOptions,
  batchRows: number,
): Generator<Samples> {
  const [spec] = specs;
  if (specs.length > 1 || spec.kind === 'features') {
    fail(
      'MISSING_INPUT',
      `the model needs ${listed(specs.map(({ name }) => `"${name}"`))}, so it takes a table, and ${paths.find((path) => likelyType(path).kind !== 'table')} is not one; "spectrograde table FOLDER" makes one`,
    );
  }
  if (options.where) fail('INVALID_OPTION', '--where picks rows of a table, and these are files');
  const lists = paths.map((path) => (isFolder(path) ? wantedIn(path, spec, options) : () => [{ path }]));
  if (spec.kind === 'spectrum') {
    const references = REFERENCES.filter((name) => options[name] !== undefined);
    checkReferences(spec, references, references.length > 0 && !someOf(lists, ({ path }) => !isCubeFile(path)));
  }
  const files = chained(lists, options.note);
  const samples = spec.kind === 'photo' ? photosIn(files) : spectraIn(files, spec, options);
  let batch: CapturedSample[] = [];
  for (const sample of samples) {
    if (batch.push(sample) < batchRows) continue;
    yield packSamples(specs, batch);
    batch = [];
  }
  if (batch.length > 0) yield packSamples(specs, batch);
}

type Listed = Pick<FolderFile, 'path' | 'head'>;
/** Goes through some files, and at the end tells `note` of those that it passed over. */
type List = (note?: CheckedTableOptions['note']) => Iterable<Listed>;

function* chained(lists: List[], note?: CheckedTableOptions['note']): Generator<Listed> {
  for (const list of lists) yield* list(note);
}

function someOf(lists: List[], holds: (file: Listed) => boolean): boolean {
  for (const file of chained(lists)) if (holds(file)) return true;
  return false;
}

function wantedIn(folder: string, spec: InputSpec, { white, dark }: CheckedTableOptions): List {
  const [wanted, plural] = spec.kind === 'photo' ? [['photo'], 'photos'] : [['spectra', 'cube'], 'spectra'];
  const references = [white, dark].flatMap((path) =>
    path ? [resolve(path), resolve(headerPathOf(path) ?? path)] : [],
  );
  const files = filesIn(folder);
  const list: List = function* (note) {
    const others: string[] = [];
    for (const file of files) {
      if (references.length > 0 && references.includes(resolve(file.path))) continue;
      if (wanted.includes(file.kind)) yield file;
      else others.push(file.name);
    }
    if (others.length > 0)
      note?.(`passed over ${counted(others.length, 'file')} in ${folder} with no ${plural}: ${listed(others)}`);
  };
  return someOf([list], () => true) ? list : fail('MISSING_INPUT', `${folder} holds no ${plural}`);
}

function* photosIn(files: Iterable<Listed>): Generator<CapturedSample> {
  for (const { path } of files) yield { id: path, values: [path] };
}

function* spectraIn(
  files: Iterable<Listed>,
  spec: SpectrumSpec,
  options: CheckedTableOptions,
): Generator<CapturedSample> {
  const calibrate = calibrator(spec);
  const capture = (id: string, spectrum: Spectrum): CapturedSample => {
    try {
      return { id, values: [calibrate(checkNumbers(spec, placed(spec, spectrum, options.unit)), options)] };
    } catch (error) {
      return { id, values: [], fault: faultAt(id, faultOf(error)) };
    }
  };
  const noted = new Set<string | undefined>();
  for (const { path, head } of files) {
    if (isCubeFile(path)) {
      yield captureSample(
        [spec],
        { cube: path, white: options.white, dark: options.dark, background: options.background },
        0,
      );
      continue;
    }
    let spectra: Spectrum[];
    try {
      spectra = splitPart(path).length > 1 ? [readSpectrumFile(path)] : readSpectraFile(path, head).spectra;
    } catch (error) {
      yield { id: path, values: [], fault: faultOf(error) };
      continue;
    }
    const [{ choice, quantity }] = spectra;
    if (choice && noted.size < noted.add(quantity).size) options.note?.(`in ${path} and its like, used ${choice}`);
    for (const [index, spectrum] of spectra.entries()) yield capture(partPath(path, index, spectra.length), spectrum);
  }
}
