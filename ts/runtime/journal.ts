// What a run has scored so far. A run that resumes reads its input and writes its output from the start, and takes
// these answers in place of scoring. So it writes the same bytes in any format, and no torn output has to be repaired.
import { appendFileSync, closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import type { Frame } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import type { Scored } from '../model/scoring.js';
import { native } from '../native/addon.js';
import { fail, messageOf } from '../support/errors.js';
import { fileStamp } from '../support/file-stamp.js';

/** Before each record, its length and its checksum. */
const PREFIX_BYTES = 8;
const OWNER_ONLY = 0o600;

/** The first record. Each key names something that must not differ, as the user would name it. */
export type Job = Record<string, unknown>;

interface Entry {
  digest: number;
  scored: Scored;
}

function frameDigest(frame: Frame, digest: number): number {
  if (frame.kind === 'photos') return crc32(frame.sources.map((path) => fileStamp(path as string)).join(), digest);
  const cubes = frame.origins?.map((origin) => origin && fileStamp(origin.cube.path));
  const { buffer, byteOffset, byteLength } = frame.data;
  return native.crc32(new Uint8Array(buffer, byteOffset, byteLength), crc32(String(cubes), digest));
}

function digestOf({ inputs, ids, faults }: Samples): number {
  const rows = JSON.stringify([ids, faults.map(Boolean)]);
  return inputs.reduce((digest, { frame }) => frameDigest(frame, digest), crc32(rows));
}

export class Journal {
  readonly path: string;
  /** Rows that an earlier run had scored, among those seen so far. */
  replayed = 0;
  readonly #job: Job;
  #file?: number;
  /** Where the next record to replay starts, while there may be one. */
  #position?: number;
  #isClosed = false;
  #last: Promise<unknown> = Promise.resolve();

  /** The file is made, or replaced, only when there is an answer to keep. */
  constructor(path: string, job: Job) {
    this.path = path;
    this.#job = job;
  }

  /** Whether this run has answers on disk. */
  get isStarted(): boolean {
    return this.#file !== undefined;
  }

  /** Takes up an earlier run, and says whether there is one. Fails if that was another job. */
  resume(): boolean {
    if (!existsSync(this.path)) return false;
    this.#file = this.#writing(() => openSync(this.path, 'a+', OWNER_ONLY));
    this.#position = 0;
    const earlier = this.#read<Job>();
    if (!earlier) this.#append(this.#job);
    const names = Object.keys({ ...this.#job, ...earlier });
    const other = earlier && names.find((name) => !isDeepStrictEqual(earlier[name], this.#job[name]));
    if (other) this.#refuse(other);
    return earlier !== undefined;
  }

  /** Call for each batch, in order. */
  async through(samples: Samples, score: () => Promise<Scored>): Promise<Scored> {
    const digest = digestOf(samples);
    const earlier = this.#read<Entry>();
    if (earlier) {
      if (earlier.digest !== digest) this.#refuse(`the input at or after ${samples.placeOf(0) || samples.ids[0]}`);
      this.replayed += samples.ids.length;
      return earlier.scored;
    }
    const kept = Promise.all([score(), this.#last]).then(([scored]) => {
      this.#append({ digest, scored });
      return scored;
    });
    this.#last = kept;
    return kept;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    [this.#file, this.#position, this.#isClosed] = [undefined, undefined, true];
  }

  remove(): void {
    this.close();
    rmSync(this.path, { force: true });
  }

  #refuse(what: string): never {
    this.close();
    return fail(
      'INVALID_INPUT',
      `cannot resume from ${this.path}: ${what} is not as it was; put it back, or start again without --resume`,
    );
  }

  /** A record that is torn or damaged is cut off, with all that follow. */
  #read<Value>(): Value | undefined {
    const [file, position] = [this.#file, this.#position];
    if (file === undefined || position === undefined) return undefined;
    const bytesAt = (start: number, length: number): Buffer | undefined => {
      if (length === 0 || start + length > fstatSync(file).size) return undefined;
      const bytes = Buffer.alloc(length);
      readSync(file, bytes, 0, length, start);
      return bytes;
    };
    const prefix = bytesAt(position, PREFIX_BYTES);
    const body = prefix && bytesAt(position + PREFIX_BYTES, prefix.readUInt32LE(0));
    if (body && crc32(body) === prefix.readUInt32LE(4)) {
      this.#position = position + PREFIX_BYTES + body.length;
      return deserialize(body);
    }
    this.#position = undefined;
    this.#writing(() => ftruncateSync(file, position));
    return undefined;
  }

  #append(record: Job | Entry): void {
    if (this.#isClosed) return;
    if (this.#file === undefined) {
      this.#writing(() => rmSync(this.path, { force: true }));
      this.#file = this.#writing(() => openSync(this.path, 'ax', OWNER_ONLY));
      this.#append(this.#job);
    }
    const [prefix, body] = [Buffer.alloc(PREFIX_BYTES), serialize(record)];
    prefix.writeUInt32LE(body.length, 0);
    prefix.writeUInt32LE(crc32(body), 4);
    this.#writing(() => appendFileSync(this.#file as number, Buffer.concat([prefix, body])));
  }

  #writing<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      return fail('WRITE_FAILED', `cannot write ${this.path}: ${messageOf(error)}`);
    }
  }
}
