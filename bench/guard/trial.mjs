import { verdictOf } from '../../dist/bench/slowdown.js';
import { messageOf } from '../../dist/support/errors.js';
import { quantile } from '../../dist/support/lists.js';

/** Half of the 15% that must be caught. */
const TOLERANCE = 0.075;
/** CPU time is the steadier. Wall time also sees waiting. */
const CLOCKS = ['cpu', 'wall'];

/** One workload's pairs of costs, and what they show. */
export class Trial {
  pairs = [];
  errors = {};

  constructor(name) {
    this.name = name;
  }

  /** Runs `work` for each side, `ref` and `tree`, in this order. The tree must work even where the ref does not. */
  async onEach(sides, work) {
    const results = {};
    for (const side of sides.filter((side) => !this.errors[side])) {
      try {
        results[side] = await work(side);
      } catch (error) {
        this.errors[side] = messageOf(error) || 'it failed';
      }
    }
    return results;
  }

  /** Each turn has a cost for both sides. Other programs add much to wall time, so there the best turn counts. */
  add(turns) {
    if (this.errors.ref || this.errors.tree) return;
    const middle = (value) => quantile(turns.map(value), 0.5);
    const best = (side) => Math.min(...turns.map((turn) => turn[side].wall));
    this.pairs.push({
      ms: middle(({ ref }) => ref.cpu),
      cpu: middle(({ ref, tree }) => tree.cpu / ref.cpu),
      wall: best('tree') / best('ref'),
    });
  }

  median(field) {
    return quantile(this.#all(field), 0.5);
  }

  #all(field) {
    return this.pairs.map((pair) => pair[field]);
  }

  /** Nothing, while it needs another pair. */
  get outcome() {
    if (this.errors.tree) return 'BROKEN';
    if (this.errors.ref) return 'not compared';
    const verdicts = CLOCKS.map((clock) => verdictOf(this.#all(clock), TOLERANCE, clock));
    if (verdicts.includes('slower')) return 'SLOWER';
    if (verdicts.includes(undefined)) return undefined;
    return verdicts.includes('unclear') ? 'unclear' : 'ok';
  }

  get fails() {
    return ['BROKEN', 'SLOWER'].includes(this.outcome);
  }
}
