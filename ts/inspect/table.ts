import { existsSync } from 'node:fs';
import { typeOfFile } from '../data/file-kind.js';
import { gradingOf } from '../data/grading.js';
import { checkNamedColumns, type Layout, pathIn, readLayout } from '../data/layout.js';
import { type TableOptions, tableOptions } from '../data/options.js';
import { readDataset } from '../data/read-dataset.js';
import { readSpectrumFile, type Spectrum } from '../data/spectrum-file.js';
import { attempt } from '../support/errors.js';
import { splitPart } from '../support/files.js';
import { counted, listed } from '../support/text.js';
import type { Inspection } from './inspection.js';
import { surveyed } from './spectra.js';

const BATCH_ROWS = 1024;
/** More are checked as they stream by, and not held. */
const MOST_ROWS_HELD = 10_000;
const FAULTS_SHOWN = 5;

export async function inspectTable(path: string, given: TableOptions): Promise<Inspection> {
  const parsed = tableOptions.parse(given);
  const options = { ...parsed, grading: gradingOf(parsed) };
  const layout = readLayout(path, options);
  checkNamedColumns([layout], options);
  const { file, id, others, numeric } = layout;
  const bands = new Set(layout.spectra[0]?.places);
  const notes = new Set(file.notes);
  const note = (text: string): void => void notes.add(text);
  let { count, warnings } = checkRows(layout, [...bands], note);
  const first = count > 0 ? await attempt(() => firstSpectrum(layout)) : { value: undefined };
  const spectrum = 'value' in first ? first.value : undefined;
  const found = spectrum && surveyed({ ...spectrum, unit: spectrum.unit ?? options.unit }, count);

  const named = (places: number[]): string =>
    listed(
      places.map((place) => file.header[place]),
      20,
    );
  const texts = others.filter((place) => !numeric.includes(place));
  for (const [kind, places] of Object.entries({ numbers: numeric, text: texts }))
    if (places.length > 0) notes.add(`other columns of ${kind}: ${named(places)}`);
  if (count <= MOST_ROWS_HELD) {
    const data = await attempt(() => readDataset(path, given));
    if ('value' in data) {
      data.value.notes.forEach(note);
      // Bands that training trims need no mending.
      const used = data.value.inputs.find((spec) => spec.kind === 'spectrum')?.positions;
      if (used && used.length < bands.size)
        ({ warnings } = checkRows(
          layout,
          used.map((band) => layout.spectra[0].places[band]),
          note,
        ));
    } else if (data.fault.code === 'MISSING_INPUT' && numeric.length > 0)
      notes.add('it has no spectra or photos; its numbers are an input when it is joined to a table with the target');
    else if (!warnings.includes(data.fault.message))
      warnings.push(`training on this table alone would stop: ${data.fault.message}`);
  }
  return {
    kind: 'table',
    format: typeOfFile(splitPart(path)[0]).format,
    ...found,
    count,
    id: id === undefined ? null : file.header[id],
    columns: file.header.filter((_, place) => !bands.has(place)),
    notes: [
      `${counted(count, 'sample')} and ${counted(file.header.length, 'column')}`,
      ...(found?.notes ?? []),
      ...notes,
    ],
    warnings: [...warnings, ...(found?.warnings ?? [])],
  };
}

function firstSpectrum(layout: Layout): Spectrum | undefined {
  const { file, spectra, paths } = layout;
  const [run] = spectra;
  if (run) return { ...run, values: file.firstRows(1, { numbers: run.places }).numbers };
  if (paths.spectrum === undefined || layout.hasCubes) return undefined;
  return readSpectrumFile(pathIn(layout, file.firstRows(1, { notes: [paths.spectrum] }).texts[0]));
}

function checkRows(
  layout: Layout,
  numbers: number[],
  note: (text: string) => void,
): { count: number; warnings: string[] } {
  const { file, id, paths } = layout;
  const texts = [...Object.values(paths), ...(id === undefined ? [] : [id])];
  const [ids, repeated] = [new Set<string>(), new Set<string>()];
  const warnings: string[] = [];
  let [count, faults] = [0, 0];
  const fault = (line: number, problem: string): void => {
    if (++faults <= FAULTS_SHOWN) warnings.push(`${file.placesOf([line])(0)}: ${problem}`);
  };
  for (const batch of file.batches(BATCH_ROWS, { numbers, texts }, note)) {
    count += batch.lines.length;
    for (const found of batch.faults) fault(batch.lines[found.row], file.describeFault(found));
    for (const [cell, text] of batch.texts.entries()) {
      if (cell % texts.length === Object.keys(paths).length) (ids.has(text) ? repeated : ids).add(text);
      else if (text && !existsSync(splitPart(pathIn(layout, text))[0]))
        fault(batch.lines[Math.floor(cell / texts.length)], `${text} does not exist`);
    }
  }
  if (faults > FAULTS_SHOWN) warnings.push(`and ${counted(faults - FAULTS_SHOWN, 'more fault')}`);
  if (repeated.size > 0) warnings.push(`ids that occur more than once: ${listed([...repeated])}`);
  return { count, warnings };
}
