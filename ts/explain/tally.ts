import { numbered } from '../support/lists.js';
import type { Feature } from './players.js';

/** The mean size of a sample's contributions, once those of the features that share a `key` are added up. */
export class Tally<Item extends Feature> {
  readonly #features: Item[];
  readonly #groups: number[];
  readonly #sizes: Float64Array;
  #samples = 0;

  constructor(features: Item[], key: 'name' | 'family' | 'input') {
    this.#features = features;
    this.#groups = numbered(features.map((feature) => feature[key]));
    this.#sizes = new Float64Array(new Set(this.#groups).size);
  }

  add(contributions: number[]): void {
    const totals = new Array<number>(this.#sizes.length).fill(0);
    for (let feature = 0; feature < contributions.length; feature++)
      totals[this.#groups[feature]] += contributions[feature];
    for (let group = 0; group < totals.length; group++) this.#sizes[group] += Math.abs(totals[group]);
    this.#samples++;
  }

  /** Each group's first feature, most important first. */
  get ranked(): (Item & { importance: number })[] {
    return Array.from(this.#sizes, (size, group) => ({
      ...this.#features[this.#groups.indexOf(group)],
      importance: size / this.#samples,
    })).sort((a, b) => b.importance - a.importance);
  }
}
