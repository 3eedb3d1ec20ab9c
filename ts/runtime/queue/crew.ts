// The workers that a producer has heard from.
import { sum } from '../../support/lists.js';
import { packageVersion } from '../../support/package.js';
import { listed } from '../../support/text.js';
import type { WorkerCard } from './messages.js';
import { BEAT_MS } from './server.js';

export const GONE_AFTER_MS = 3 * BEAT_MS;

export class Crew {
  readonly #heard: Map<string, WorkerCard & { at: number }> = new Map();
  /** Those of the workers that can take this version's jobs. */
  threads = 0;

  hear(card: WorkerCard): void {
    const isNew = !this.#heard.has(card.id);
    this.#heard.set(card.id, { ...card, at: performance.now() });
    if (isNew) this.recount();
  }

  recount(): void {
    for (const [id, { at }] of this.#heard) if (performance.now() - at > GONE_AFTER_MS) this.#heard.delete(id);
    this.threads = sum([...this.#heard.values()].map((card) => (card.version === packageVersion() ? card.threads : 0)));
  }

  /** What to do when `threads` is 0. */
  get remedy(): string {
    const versions = [...new Set([...this.#heard.values()].map(({ version }) => version))];
    return versions.length > 0
      ? `those there run spectrograde ${listed(versions)}, and only ${packageVersion()} can answer this run`
      : 'start one with: spectrograde worker --queue URL';
  }
}
