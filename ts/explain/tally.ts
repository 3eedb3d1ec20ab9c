import { numbered } from '../support/lists.js';
import type { Feature } from './players.js';

export interface Importance {
  /** The mean size of a contribution. */
  importance: number;
  /** Its standard error from sampling; 0 where values are exact. */
  error: number;
}

/** The mean size of a sample's contributions, once those of the features that share a `key` are added up. */
export class Tally<Item extends Feature> {
  readonly #features: Item[];
  readonly #groups: number[];
  readonly #sizes: Float64Array;
  readonly #variances: Float64Array;
  #samples = 0;

  constructor(features: Item[], key: 'name' | 'family' | 'input') {
    this.#features = features;
    this.#groups = numbered(features.map((feature) => feature[key]));
    this.#sizes = new Float64Array(new Set(this.#groups).size);
    this.#variances = this.#sizes.slice();
  }

  add({ values, errors }: { values: number[]; errors: number[] }): void {
    const totals = new Array<number>(this.#sizes.length).fill(0);
    for (let feature = 0; feature < values.length; feature++) {
      totals[this.#groups[feature]] += values[feature];
      this.#variances[this.#groups[feature]] += errors[feature] ** 2;
    }
    for (let group = 0; group < totals.length; group++) this.#sizes[group] += Math.abs(totals[group]);
    this.#samples++;
  }

  /** Each group's first feature, most important first. */
  get ranked(): (Item & Importance)[] {
    return Array.from(this.#sizes, (size, group) => ({
      ...this.#features[this.#groups.indexOf(group)],
      importance: size / this.#samples,
      error: Math.sqrt(this.#variances[group]) / this.#samples,
    })).sort((a, b) => b.importance - a.importance);
  }
}
