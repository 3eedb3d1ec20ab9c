// One axis for training spectra that come on several grids: the commonest, within the range that all cover.
import { fail, within } from '../support/errors.js';
import { argmax, groupBy, range } from '../support/lists.js';
import { counted } from '../support/text.js';
import { type Bands, coveredBands, describeAxis, isIndex, narrowed, spectrumSpec } from './axis.js';
import { cubeBands } from './cube/cube.js';
import type { CubeSource } from './cube/source.js';
import type { SpectrumSpec } from './inputs.js';
import { matching } from './join.js';
import { type Layout, pathIn } from './layout.js';
import { type CheckedTableOptions, conditionsOf } from './options.js';
import { columnOf } from './samples.js';
import { readSpectrumFile } from './spectrum-file.js';
import { referencesOf, tableSamples } from './table-samples.js';

const BATCH_ROWS = 4096;
const CHOICES_NOTED = 3;
const FEWEST_BANDS = 3;
/** This share of the files may cost the others this share of their range. */
const FEW = 0.1;

interface Grid extends Bands {
  /** The first file that has it, and how many do. */
  path: string;
  count: number;
}

/** The files, and their references, of the rows that this table alone does not leave out. */
function filesOf(layout: Layout, options: CheckedTableOptions): CubeSource[] {
  const { spectrum, white, dark } = layout.paths;
  const columns = [spectrum, white, dark].filter((place) => place !== undefined);
  const where = options.where?.filter((_, index) => layout.roles.has(conditionsOf(options)[index].column));
  return [...tableSamples({ layout, bindings: [], notes: columns }, {}, BATCH_ROWS)].flatMap((batch) => {
    const samples = matching(batch, { where });
    const targets = columnOf(samples, options.target ?? '')?.texts;
    const pathAt = (place: number | undefined, row: number): string =>
      place === undefined ? '' : pathIn(layout, columnOf(samples, layout.file.header[place])?.texts[row] ?? '');
    return samples.ids
      .map((_, row) => ({
        path: pathAt(spectrum, row),
        white: pathAt(white, row) || options.white,
        dark: pathAt(dark, row) || options.dark,
      }))
      .filter(({ path }, row) => path && targets?.[row] !== '');
  });
}

function gridsOf(tables: Layout[], options: CheckedTableOptions): Grid[] {
  if (tables[0].spectra.length > 0)
    return tables.map(({ spectra, file }) => ({ ...spectra[0], path: file.path, count: 1 }));
  if (tables[0].paths.spectrum === undefined) return [];
  const grids = new Map<string, Grid>();
  let firstError: unknown;
  for (const source of tables.flatMap((layout) => filesOf(layout, options))) {
    try {
      const { path } = source;
      const { header, unit, quantity, choice } = tables[0].hasCubes ? cubeBands(source) : readSpectrumFile(path);
      const key = [header.length, header[0], header[header.length >> 1], header.at(-1), unit, quantity].join();
      if (choice && !grids.has(key) && grids.size < CHOICES_NOTED)
        options.note?.(`in ${path} and its like, used ${choice}`);
      const grid = grids.get(key) ?? { header, unit, quantity, path, count: 0 };
      grids.set(key, { ...grid, count: grid.count + 1 });
    } catch (error) {
      // It is reported with its row, unless that is left out.
      firstError ??= error;
    }
  }
  if (grids.size === 0 && firstError) throw firstError;
  return [...grids.values()];
}

/** What most of the files that say so hold. */
function commonestQuantity(grids: Grid[]): Grid['quantity'] {
  const stated = grids.filter(({ quantity }) => quantity);
  const groups = [...groupBy(stated, ({ quantity }) => quantity).values()];
  return groups[argmax(groups.map((same) => same.reduce((sum, { count }) => sum + count, 0)))]?.[0].quantity;
}

/** The spectral input of a stack of tables, if it has one. `claimName` is called only then. */
export function commonSpectrum(
  tables: Layout[],
  options: CheckedTableOptions,
  claimName: () => string,
): SpectrumSpec | undefined {
  const grids = gridsOf(tables, options);
  if (grids.length === 0) return undefined;
  const usual = grids[argmax(grids.map(({ count }) => count))];
  const bands = { ...usual, quantity: commonestQuantity(grids) };
  const references = referencesOf(tables[0], options);
  const name = claimName();
  const masking = tables[0].hasCubes && tables[0].spectra.length === 0 && { background: options.background ?? 'auto' };
  const whole = { ...within(usual.path, () => spectrumSpec(name, bands, references, options)), ...masking };
  // Numbered bands have no range to share; those that differ in number are refused with their rows.
  if (options.axis || grids.some(({ header }) => isIndex(header))) return whole;

  const covered = grids.map((grid) => coveredBands(whole, { ...grid, unit: grid.unit ?? options.unit }));
  const [latest, earliest] = [argmax(covered.map(([first]) => first)), argmax(covered.map(([, end]) => -end))];
  const spec = narrowed(whole, covered[latest][0], covered[earliest][1]);
  const described = (...some: Grid[]): string =>
    [...new Set(some)].map(({ path, header, unit }) => `${path} has ${describeAxis(header, unit)}`).join('; ');
  const limits = described(usual, grids[latest], grids[earliest]);
  if (spec.axis.length < Math.min(FEWEST_BANDS, whole.axis.length))
    fail('AXIS_MISMATCH', `the spectra of "${name}" have no range in common: ${limits}`);
  const each = covered.flatMap((ends, grid) => range(grids[grid].count).map(() => ends));
  const few = Math.floor(FEW * each.length);
  const first = each.map(([first]) => first).sort((a, b) => b - a)[few];
  const end = each.map(([, end]) => end).sort((a, b) => a - b)[few];
  if (spec.axis.length < (1 - FEW) * (end - first)) {
    const short = grids[covered[latest][0] - first > end - covered[earliest][1] ? latest : earliest];
    fail(
      'AXIS_MISMATCH',
      `${described(short)}, which would leave "${name}" ${spec.axis.length} of the ${end - first} bands that most files cover; it may be cut short, so replace or remove it, or choose the bands with --range`,
    );
  }
  const distinct = new Set(grids.map(({ header }) => describeAxis(header))).size;
  if (distinct > 1) {
    const common = `their common range, ${describeAxis(spec.axis, spec.unit)}`;
    options.note?.(`"${name}" comes on ${counted(distinct, 'grid')}, and is resampled to ${common} (${limits})`);
  }
  return spec;
}
