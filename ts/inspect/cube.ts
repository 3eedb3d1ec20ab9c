import { describeAxis, isIndex, spectrumSpec } from '../data/axis.js';
import { cubeBands, describeStates, meanOf, openCube } from '../data/cube/cube.js';
import { type CubeHeader, readCubeHeader } from '../data/cube/header.js';
import { type TableOptions, tableOptions } from '../data/options.js';
import { native } from '../native/addon.js';
import { attempt } from '../support/errors.js';
import { range } from '../support/lists.js';
import { counted } from '../support/text.js';
import type { Inspection } from './inspection.js';
import { surveyed } from './spectra.js';

function firstPixel({ layout }: CubeHeader): Float64Array {
  const places = Uint32Array.from(range(layout.bands));
  return native
    .cubeColumnMeans({ ...layout, ignore: Number.NaN }, Uint32Array.of(0), places)
    .means.subarray(0, layout.bands);
}

/** `first` is the first pixel as stored, at every band. The notes say what training would use. */
export async function inspectCube(path: string, given: TableOptions): Promise<Inspection> {
  const { white, dark, background = 'auto', ...options } = tableOptions.parse(given);
  const header = readCubeHeader(path);
  const { layout, wavelengths, unit = options.unit, scale, spare } = header;
  const { samples, lines, bands, interleave, dataType, bigEndian, dataPath } = layout;
  const {
    notes: _,
    warnings: __,
    ...found
  } = surveyed({ header: wavelengths, unit, values: firstPixel(header) }, samples * lines);
  const notes = [
    `${samples} samples x ${lines} lines of ${describeAxis(wavelengths, unit)}, in ${dataPath}`,
    `${interleave}, data type ${dataType}, ${bigEndian ? 'big' : 'little'}-endian${scale === 1 ? '' : `, divided by ${scale}`}`,
  ];
  const warnings = spare > 0 ? [`the data file has ${counted(spare, 'byte')} more than the header describes`] : [];
  if (isIndex(wavelengths) && bands > 1) warnings.push('the header has no wavelengths; --axis gives them');
  const used = await attempt(() => {
    // One band is a map or a label raster.
    if (bands === 1) return;
    const source = { path, white, dark, background };
    const spec = spectrumSpec('spectrum', cubeBands(source), [], options);
    if (spec.axis.length < bands)
      notes.push(`${spec.axis.length} bands would be used: the others are bad, repeated, empty or out of range`);
    notes.push(`pixels: ${describeStates(meanOf(openCube(source, spec), spec).counts)}`);
  });
  if ('fault' in used) warnings.push(used.fault.message);
  return { kind: 'cube', format: 'ENVI', ...found, samples, lines, bands, interleave, notes, warnings };
}
