// Who plays. Each branch is cut at its last table whose columns still mean something: wavelengths, sensor readings or
// photo features. Swapping raw bands instead would leave steps that SNV and derivatives turn into peaks.
import type { Table } from '../data/frame.js';
import { type InputSpec, type SpectrumSpec, USUAL_NAME } from '../data/inputs.js';
import type { BackgroundTable, ModelContent } from '../model/fitted.js';
import { gives, inputOf, type NodeValues, pathTo } from '../model/node-values.js';
import { groupBy, placesByKey } from '../support/lists.js';
import { photoFamily } from './families.js';
import { runsOf } from './runs.js';

const BANDS = 20;
/** Three pairs of walks over this many take 90 passes through a network. */
const NETWORK_BANDS = 16;

/** From its first wavelength up to the next band's, or to its last before a gap. */
export interface Band {
  from: number;
  to: number;
  unit?: string;
}

export interface Feature {
  name: string;
  input: string;
  /** What it is added up with in a summary. Only photo features share one. */
  family: string;
  band?: Band;
  /** A text column or a network's features, which are neither low nor high. */
  isUnordered?: boolean;
}

/** A node's columns, each with its place in a list of players. */
export interface Cut {
  node: number;
  owners: Uint32Array;
}

/** All the features of one network, which play as one. */
export interface Network {
  player: number;
  images: number;
  leaves: number[];
  /** For a field: the table that it is made of, and that table's own players. */
  source?: Cut & { parts: Feature[] };
}

export interface Lineup {
  players: Feature[];
  /** By leaf. */
  cuts: Map<number, Cut>;
  networks: Network[];
}

/** Features in order of first mention. */
export class Roster {
  readonly features: Feature[] = [];
  readonly #places: Map<string, number> = new Map();

  placeOf(feature: Feature, key: string = feature.name): number {
    if (!this.#places.has(key)) this.#places.set(key, this.features.push(feature) - 1);
    return this.#places.get(key) as number;
  }
}

/** `one-hot` names its columns `column=text`, and they play as the column. */
function originsOf(table: Table, parent: Table, origins: string[]): string[] | undefined {
  const known = new Map(parent.names.map((name, column) => [name, origins[column]]));
  for (const [column, texts] of parent.categories?.entries() ?? [])
    for (const text of texts ?? []) known.set(`${parent.names[column]}=${text}`, origins[column]);
  return table.names.every((name) => known.has(name))
    ? table.names.map((name) => known.get(name) as string)
    : undefined;
}

interface Named {
  node: number;
  spec: InputSpec;
  origins: string[];
  axis?: number[];
}

async function lastNamed(model: ModelContent, path: number[], background: NodeValues): Promise<Named> {
  const stored = (node: number): boolean => (model.background as BackgroundTable[]).some((own) => own.node === node);
  let [node, ...later] = path.slice(path.findIndex(stored));
  let table = await background.at(node);
  let origins = table.names;
  for (const next of later) {
    const output = await background.at(next);
    const traced = originsOf(output, table, origins);
    if (!traced) break;
    [node, table, origins] = [next, output, traced];
  }
  return { node, spec: inputOf(model, node), origins, axis: table.axis };
}

/** Each wavelength's band, among `count` equal ones over the part of the axis that the model reads. */
function bandsOf({ name: input, axis, unit }: SpectrumSpec, read: Set<number>, count: number): Map<number, Feature> {
  const inUse = (at: number): boolean => read.has(at);
  const span =
    read.size <= count ? axis.filter(inUse) : axis.slice(axis.findIndex(inUse), axis.findLastIndex(inUse) + 1);
  const runs = runsOf(span);
  const cutsBefore = (place: number): number => Math.round((place * count) / span.length);
  const parts = placesByKey(runs).flatMap((run) => {
    const share = span.length <= count ? run.length : cutsBefore(run[0] + run.length) - cutsBefore(run[0]);
    return [...groupBy(run, (place) => Math.floor(((place - run[0]) * share) / run.length)).values()];
  });
  const prefix = input === USUAL_NAME.spectrum ? '' : `${input}.`;
  // Edges are rounded to a tenth of the narrowest band or finer, which keeps names short and distinct.
  const narrowest = Math.min(...parts.slice(1).map(([first], part) => span[first] - span[parts[part][0]]));
  const decimals = Math.min(20, Math.max(0, Math.ceil(1 - Math.log10(narrowest))));
  const shown = (at: number): number => (span.length <= count ? at : Number(at.toFixed(decimals)));
  return new Map(
    parts.flatMap((places) => {
      const from = span[places[0]];
      const next = places[0] + places.length;
      const to = span.length <= count ? from : span[runs[next] === runs[places[0]] ? next : next - 1];
      const name = `${prefix}${shown(from)}${to > from ? `-${shown(to)}` : ''}${unit ? ` ${unit}` : ''}`;
      return places.map((place) => [span[place], { name, input, family: name, band: { from, to, unit } }] as const);
    }),
  );
}

function columnFeature(spec: InputSpec, column: string): Feature {
  const { name: input } = spec;
  if (spec.kind !== 'photo') {
    const texts = spec.kind === 'features' && spec.categories?.[spec.columns.indexOf(column.slice(input.length + 1))];
    return { name: column, input, family: column, isUnordered: Boolean(texts) };
  }
  // Photo features all start alike, whichever photo they come from.
  const own = column.replace(/^photo\./, '');
  return { name: `${input}.${own}`, input, family: photoFamily(input, own), isUnordered: own === 'network' };
}

export async function lineUp(model: ModelContent, background: NodeValues, bandCount?: number): Promise<Lineup> {
  const branches: { leaf: number; images?: number; named?: Named }[] = [];
  for (const leaf of new Set(model.members.flatMap(({ leaves }) => leaves))) {
    const path = pathTo(model.nodes, leaf);
    const at = path.findIndex((node) => gives(model.nodes[node], 'images'));
    const isPhotoNetwork = at >= 0 && inputOf(model, leaf).kind === 'photo';
    const named = isPhotoNetwork ? undefined : await lastNamed(model, at < 0 ? path : path.slice(0, at), background);
    branches.push({ leaf, images: path[at], named });
  }

  const bands = new Map<InputSpec, Map<number, Feature>>();
  for (const [spec, own] of groupBy(branches, ({ named }) => named?.spec)) {
    if (spec?.kind !== 'spectrum') continue;
    const count = bandCount ?? (own.some(({ images }) => images !== undefined) ? NETWORK_BANDS : BANDS);
    bands.set(spec, bandsOf(spec, new Set(own.flatMap(({ named }) => named?.axis ?? [])), count));
  }
  const cutOf = ({ node, spec, origins, axis }: Named, roster: Roster): Cut => ({
    node,
    owners: Uint32Array.from(origins, (origin, column) =>
      roster.placeOf((axis && bands.get(spec)?.get(axis[column])) ?? columnFeature(spec, origin)),
    ),
  });

  const roster = new Roster();
  const cuts = new Map<number, Cut>();
  const networks = new Map<number, Network>();
  for (const { leaf, images, named } of branches) {
    if (images === undefined) {
      cuts.set(leaf, cutOf(named as Named, roster));
      continue;
    }
    const player = roster.placeOf(columnFeature(inputOf(model, leaf), 'network'), `network ${images}`);
    cuts.set(leaf, { node: leaf, owners: new Uint32Array((await background.at(leaf)).cols).fill(player) });
    const parts = new Roster();
    const source = named && { ...cutOf(named, parts), parts: parts.features };
    networks.set(images, { player, images, source, leaves: [...(networks.get(images)?.leaves ?? []), leaf] });
  }
  return { players: roster.features, cuts, networks: [...networks.values()] };
}
