// The models that a worker has fetched from the server.
import { storeOwnFile } from '../../backbones/weights.js';
import { sharedBytes } from '../../data/frame.js';
import { decodeModel } from '../../model/file.js';
import { ownBackbones } from '../../steps/embed.js';
import { type Attempt, attempt } from '../../support/errors.js';
import { keepRecent } from '../../support/lists.js';
import type { OnProgress } from '../../support/progress.js';
import { prepareSteps } from '../engine.js';
import { keys, type Server, sha256Of, type Warn } from './server.js';

const KEPT_MODELS = 8;

export interface Fetched {
  file: Uint8Array;
  checksum: string;
}

export class Models {
  readonly #kept: Map<string, Promise<Attempt<Fetched> | undefined>> = new Map();
  readonly #server: Server;
  readonly #warn: Warn;
  readonly #onProgress?: OnProgress;

  constructor(server: Server, warn: Warn, onProgress?: OnProgress) {
    [this.#server, this.#warn, this.#onProgress] = [server, warn, onProgress];
  }

  /** Nothing, if the server lacks it for now. */
  async get(sha256: string): Promise<Attempt<Fetched> | undefined> {
    const model = this.#kept.get(sha256) ?? this.#fetch(sha256).catch(() => undefined);
    const result = await keepRecent(this.#kept, sha256, model, KEPT_MODELS);
    if (!result || 'fault' in result) this.#kept.delete(sha256);
    return result;
  }

  async #fetch(sha256: string): Promise<Attempt<Fetched>> {
    const file = await this.#download(sha256);
    const decoded = await attempt(() => decodeModel(file, 'the model'));
    if ('fault' in decoded) return decoded;
    const { content, checksum } = decoded.value;
    const backbones = await Promise.all(ownBackbones(content.nodes).map((own) => this.#download(own)));
    return attempt(async () => {
      // With these in the cache, the path that the model remembers for each is not looked at.
      for (const bytes of backbones) await storeOwnFile(sha256Of(bytes), [bytes]);
      await prepareSteps(content, this.#onProgress);
      return { file: sharedBytes(file), checksum };
    });
  }

  async #download(sha256: string): Promise<Buffer> {
    const { redis } = this.#server;
    const bytes = await redis.getBuffer(keys.file(sha256));
    if (bytes && sha256Of(bytes) === sha256) return bytes;
    if (bytes) {
      this.#warn(
        `the server's copy of the file ${sha256} does not match that SHA-256; its producer will send it again`,
      );
      await redis.del(keys.file(sha256));
    }
    throw new Error('the server lacks the file');
  }
}
