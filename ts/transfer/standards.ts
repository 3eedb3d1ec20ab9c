// The same samples on two instruments, read and paired.

import { locateBands, type Placement } from '../data/axis.js';
import { Dataset } from '../data/dataset.js';
import { pickColumns, type Table } from '../data/frame.js';
import { findInput, type Input, inputTable, type SpectrumSpec } from '../data/inputs.js';
import { readLayout } from '../data/layout.js';
import type { CheckedTableOptions, ColumnRoles } from '../data/options.js';
import { nowhere } from '../data/places.js';
import { readDataset, type TablePaths, tablePaths } from '../data/read-dataset.js';
import { conformDataset } from '../data/sample.js';
import { checkQuantity, scaleFindings, withScales } from '../data/scale.js';
import { type Matrix, takeRows } from '../kernels/matrix.js';
import { groupMeans } from '../model/combine.js';
import { onEarlierAxis } from '../steps/transfer.js';
import { fail, faultAt, raise, within } from '../support/errors.js';
import { numbered, range, sum } from '../support/lists.js';
import { counted, folded, listed } from '../support/text.js';
import { areMirrored, mismatched } from './agreement.js';

const FEWEST_STANDARDS = 3;
const MOST_SCANS = 2000;

export type Standards = Dataset | TablePaths;
export type Reading = Pick<CheckedTableOptions, 'id' | 'join' | 'axis' | 'unit'>;

/** A row for each scan on the new instrument. */
export interface Pairs {
  ids: string[];
  /** Which standard it is of, from 0. */
  standards: number[];
  /** Both on the model's axis. Several scans on its own instrument are averaged. */
  from: Matrix;
  to: Matrix;
  /** The input that the carried model takes, and how its bands reach the model's axis. */
  spec: SpectrumSpec;
  placement: Placement;
}

async function read(given: Standards, roles: ColumnRoles, { join, ...options }: Reading): Promise<Dataset> {
  if (given instanceof Dataset) return given;
  const paths = tablePaths(given);
  const { file, id } = readLayout(paths[0], options, { id: roles.id });
  if (id === undefined && join !== 'row')
    fail(
      'MISSING_COLUMN',
      `${file.path} has no ids to pair the standards by; name their column with --id, or pass --join row if both tables are in one order`,
    );
  const remembered =
    id !== undefined && roles.id && folded(file.header[id]) === folded(roles.id) ? roles.id : undefined;
  return readDataset(paths, { ...options, id: options.id ?? remembered });
}

/** The new instrument's spectra, at the bands that the model needs of them. */
function newInput(
  earlier: SpectrumSpec,
  { inputs, samples }: Dataset,
): Pick<Pairs, 'spec' | 'placement'> & { table: Table } {
  const spectra = inputs.filter(({ kind }) => kind === 'spectrum');
  const own = (findInput(spectra, earlier.name) ??
    findInput(spectra, 'spectrum') ??
    fail('MISSING_INPUT', `it needs one input of spectra, or one named "${earlier.name}"`)) as SpectrumSpec;
  checkQuantity(earlier, own.quantity);
  const isAsHeaded = own.positions.every((place, band) => own.header[place] === own.axis[band]);
  const { places, bands } = locateBands(earlier, { header: isAsHeaded ? own.header : own.axis, unit: own.unit });
  const bandAt = new Map(own.positions.map((place, band) => [place, band]));
  const needed = places.map((place) =>
    isAsHeaded
      ? (bandAt.get(place) ??
        fail(
          'AXIS_MISMATCH',
          `the model reads band ${own.header[place]}, which has no values; train with a narrower --range`,
        ))
      : place,
  );
  const columns = bands ? needed.toSorted((a, b) => a - b) : needed;
  const placeOf = new Map(columns.map((column, place) => [column, place]));
  const spec: SpectrumSpec = {
    ...own,
    name: earlier.name,
    ...(bands
      ? { axis: columns.map((column) => own.axis[column]) }
      : { axis: earlier.axis, unit: earlier.unit ?? own.unit }),
    positions: columns.map((column) => own.positions[column]),
    background: earlier.background ?? own.background,
    perPixel: earlier.perPixel,
  };
  const { frame } = samples.inputs[inputs.indexOf(own)];
  return {
    spec,
    placement: { places: needed.map((column) => placeOf.get(column) as number), bands },
    table: inputTable(spec, pickColumns(frame as Table, columns).data),
  };
}

/** A few standards span less than the training spectra did, so the range of those is carried over. */
function carriedScale(from: Input, to: Input): SpectrumSpec['scale'] {
  const { scale: trained } = from.spec as SpectrumSpec;
  const [before, after] = withScales(
    { ids: [], placeOf: nowhere, faults: [], columns: [], inputs: [from, to] },
    false,
  ).inputs.map(({ spec }) => (spec as SpectrumSpec).scale);
  if (!trained || !before || !after) return undefined;
  const times = sum(after.sizes) / sum(before.sizes);
  return {
    profile: after.profile,
    sizes: [Math.min(after.sizes[0], times * trained.sizes[0]), Math.max(after.sizes[1], times * trained.sizes[1])],
    leastLikeness: Math.min(after.leastLikeness, trained.leastLikeness),
    zeroEnds: after.zeroEnds || trained.zeroEnds,
  };
}

export async function pairStandards(
  earlier: SpectrumSpec,
  roles: ColumnRoles,
  { from, to, id, join, ...axis }: Reading & { from: Standards; to: Standards },
  notes: string[],
): Promise<Pairs> {
  const sides = [await read(from, roles, { id, join }), await read(to, roles, { id, join, ...axis })];
  if (join === 'row' && sides[0].size !== sides[1].size)
    fail(
      'UNMATCHED_ID',
      `"from" has ${sides[0].size} rows and "to" has ${sides[1].size}, so they cannot be paired in order`,
    );
  const keys = sides.map(({ ids }) => ids.map((id, row) => (join === 'row' ? String(row) : folded(id))));
  const paired = keys.map((own, side) => {
    const others = new Set(keys[1 - side].filter(Boolean));
    const { ids, samples } = sides[side];
    const lone = new Set(ids.flatMap((id, row) => (others.has(own[row]) ? [] : id || samples.placeOf(row))));
    if (lone.size > 0)
      notes.push(
        `left out ${counted(lone.size, 'id')} found only in "${side === 0 ? 'from' : 'to'}": ${listed([...lone])}`,
      );
    return range(own.length).filter((row) => others.has(own[row]));
  });
  const all = numbered([1, 0].flatMap((side) => paired[side].map((row) => keys[side][row])));
  const [standards, sources] = [all.slice(0, paired[1].length), all.slice(paired[1].length)];
  const count = new Set(standards).size;
  if (count === 0)
    fail(
      'UNMATCHED_ID',
      `"from" (${listed(sides[0].ids, 3)}) and "to" (${listed(sides[1].ids, 3)}) have no id in common; give each standard one id in both, or name the column with --id`,
    );
  if (count < FEWEST_STANDARDS)
    fail(
      'TOO_FEW_ROWS',
      `a transfer needs at least ${FEWEST_STANDARDS} samples measured on both instruments, and there ${count === 1 ? 'is' : 'are'} ${count}; 10 to 20 are usual`,
    );
  if (standards.length > MOST_SCANS)
    fail(
      'INVALID_INPUT',
      `a transfer takes at most ${MOST_SCANS} scans, and there are ${standards.length}; 10 to 20 samples are usual`,
    );

  const [{ frame }] = within('"from"', () => conformDataset([earlier], sides[0])).inputs;
  const old = { spec: earlier, frame: inputTable(earlier, takeRows(frame as Table, paired[0]).data) };
  for (const [row, { fault }] of scaleFindings([old]))
    if (fault) raise(faultAt(sides[0].samples.placeOf(paired[0][row]), fault));
  const { spec, placement, table } = within('"to"', () => newInput(earlier, sides[1]));
  const [scans, ids] = [takeRows(table, paired[1]), paired[1].map((row) => sides[1].ids[row])];
  const { data, cols } = old.frame;
  const means = { data: groupMeans(data, Uint32Array.from(sources), count, cols), rows: count, cols };
  const both = [takeRows(means, standards), onEarlierAxis(scans, { spec: earlier, placement })];
  if (areMirrored(both[0], both[1]))
    fail('BAD_SPECTRUM', '"to" has troughs where "from" has peaks; export both as absorbance, or both as reflectance');
  const odd = mismatched(both[0], both[1], count);
  if (odd.length > 0)
    notes.push(
      `left out ${counted(odd.length, 'scan')} far less alike on the two instruments than the others: ${listed(odd.map((row) => ids[row]))}; check the ids and the scans`,
    );
  const kept = range(ids.length).filter((row) => !odd.includes(row));
  const [wanted, given] = both.map((rows) => takeRows(rows, kept));
  const before = { spec: earlier, frame: inputTable(earlier, wanted.data) };
  return {
    ids: kept.map((row) => ids[row]),
    standards: numbered(kept.map((row) => standards[row])),
    from: wanted,
    to: given,
    spec: { ...spec, scale: carriedScale(before, { spec, frame: takeRows(scans, kept) }) },
    placement,
  };
}
