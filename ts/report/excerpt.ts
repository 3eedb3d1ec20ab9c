import { type Samples, stackSamples, takeSamples } from '../data/samples.js';
import { range } from '../support/lists.js';
import { type Random, seeded } from '../support/random.js';

const ROWS = 400;

/** A uniform draw from any number of samples, in constant memory, with a `Fact` about each. Plots are made of it. */
export class Excerpt<Fact> {
  /** How many it was drawn from. */
  seen = 0;
  readonly #random: Random = seeded(1);
  #kept: { key: number; sample: Samples; fact: Fact }[] = [];
  #limit = 1;

  /** A row with no fact is passed over. */
  add(samples: Samples, factOf: (row: number) => Fact | undefined): void {
    for (const row of range(samples.ids.length)) {
      const fact = factOf(row);
      if (fact === undefined) continue;
      this.seen++;
      const key = this.#random();
      if (key < this.#limit) this.#kept.push({ key, sample: takeSamples(samples, [row]), fact });
      if (this.#kept.length === 2 * ROWS) this.#limit = this.#trim();
    }
  }

  /** In random order. */
  get drawn(): { samples: Samples; facts: Fact[] } {
    this.#trim();
    return { samples: stackSamples(this.#kept.map(({ sample }) => sample)), facts: this.#kept.map(({ fact }) => fact) };
  }

  #trim(): number {
    this.#kept = this.#kept.sort((a, b) => a.key - b.key).slice(0, ROWS);
    return this.#kept[this.#kept.length - 1].key;
  }
}
