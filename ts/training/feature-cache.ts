// Features of photos and fields on disk, a file for each sample, so that the next run on them need not make them again.
// The cache only ever saves time: an entry that cannot be read or written is passed over.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runtimeName } from '../backbones/device.js';
import type { Frame } from '../data/frame.js';
import { rowOf } from '../kernels/matrix.js';
import type { Fitted } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { cachePath } from '../support/cache-folder.js';
import { fail } from '../support/errors.js';
import { chunks, sum } from '../support/lists.js';
import { packageVersion } from '../support/package.js';

const DEFAULT_MEGABYTES = 1024;
const CHECKSUM_BYTES = 32;
const DISK_BLOCK = 4096;
const ENTRY_NAME = /^[0-9a-f]{64}/;

export interface FeatureCache {
  folder: string;
  bytes: number;
}

/** Absent when its size is set to 0. */
export function featureCache(): FeatureCache | undefined {
  const given = process.env.SPECTROGRADE_FEATURE_CACHE_MB;
  const megabytes = given ? Number(given) : DEFAULT_MEGABYTES;
  if (!(megabytes >= 0)) fail('INVALID_OPTION', `SPECTROGRADE_FEATURE_CACHE_MB must be a number, and is "${given}"`);
  return megabytes > 0 ? { folder: cachePath('features'), bytes: megabytes * 2 ** 20 } : undefined;
}

function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const sha256 = (...parts: (string | Uint8Array | Float64Array)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** By the sample's content and the steps' states, which hold the weights' checksum. An unreadable photo has none. */
export function entryPath(
  { folder }: FeatureCache,
  fitted: Fitted[],
  frame: Frame,
  row: number,
  turn: number,
): string | undefined {
  const source = frame.kind === 'table' ? rowOf(frame, row) : frame.sources[row];
  const content = typeof source === 'string' ? orNothing(() => readFileSync(source)) : source;
  const checks = fitted.flatMap(({ step }) => stepNamed<Transform>(step).checks ?? []);
  const method = JSON.stringify([packageVersion(), runtimeName(), fitted, turn], (field, value) =>
    checks.includes(field) ? undefined : value,
  );
  return content && join(folder, sha256(method, content).toString('hex'));
}

export function readEntry(path: string): Float64Array | undefined {
  const file = orNothing(() => readFileSync(path));
  if (!file || !sha256(file.subarray(CHECKSUM_BYTES)).equals(file.subarray(0, CHECKSUM_BYTES))) return undefined;
  orNothing(() => utimesSync(path, new Date(), new Date()));
  return new Float64Array(new Uint8Array(file.subarray(CHECKSUM_BYTES)).buffer);
}

/** Its checksum tells a half-written entry from a whole one, so it needs no temporary file. */
export function writeEntry({ folder }: FeatureCache, path: string, values: Float64Array): void {
  orNothing(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, Buffer.concat([sha256(values), new Uint8Array(values.slice().buffer)]));
  });
}

/** Removes the entries used least lately, down to the cache's size. */
export async function trimCache({ folder, bytes }: FeatureCache): Promise<void> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => ENTRY_NAME.test(name));
  const entries: { path: string; size: number; used: number }[] = [];
  for (const some of chunks(names, 256)) {
    const found = some.map(async (name) => {
      const { size, mtimeMs } = await stat(join(folder, name));
      entries.push({ path: join(folder, name), size: Math.ceil(size / DISK_BLOCK) * DISK_BLOCK, used: mtimeMs });
    });
    await Promise.allSettled(found);
  }
  let excess = sum(entries.map(({ size }) => size)) - bytes;
  for (const { path, size } of entries.sort((a, b) => a.used - b.used)) {
    if (excess <= 0) return;
    await rm(path).catch(() => {});
    excess -= size;
  }
}
