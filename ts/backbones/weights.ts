import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import envPaths from 'env-paths';
import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { writeWhole } from '../support/files.js';
import { type OnProgress, startStage } from '../support/progress.js';
import type { Backbone } from './catalogue.js';

const STALL_MS = 60_000;

export function weightsPath({ name }: Backbone): string {
  return resolve(
    process.env.SPECTROGRADE_CACHE || envPaths('spectrograde', { suffix: '' }).cache,
    `${name}.safetensors`,
  );
}

async function isWhole(path: string, { sha256 }: Backbone): Promise<boolean> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  } catch {
    return false;
  }
  return hash.digest('hex') === sha256;
}

/** Makes sure that the cache holds exactly the pinned weights, downloading them if it does not. */
export async function ensureWeights(backbone: Backbone, onProgress?: OnProgress): Promise<void> {
  const path = weightsPath(backbone);
  if (await isWhole(path, backbone)) return;
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const url = `${hub}/${backbone.repository}/resolve/main/${backbone.file}`;
  try {
    if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) throw new Error('HF_HUB_OFFLINE is set');
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, verifiedDownload(url, backbone, onProgress));
  } catch (error) {
    const reason = messageOf(error instanceof SpectrogradeError ? error : ((error as Error).cause ?? error));
    const shown = url.replace(/\/\/[^/]*@/, '//');
    fail(
      'WEIGHTS_UNAVAILABLE',
      `cannot get the ${backbone.name} weights (${reason.replaceAll(url, shown)}); connect to the network, or save ${shown} as ${path}`,
    );
  }
}

async function* verifiedDownload(
  url: string,
  { name, bytes, sha256 }: Backbone,
  onProgress?: OnProgress,
): AsyncGenerator<Uint8Array> {
  const controller = new AbortController();
  const stall = setTimeout(() => controller.abort(new Error('the download stalled')), STALL_MS);
  try {
    const response = await fetch(url, { signal: controller.signal });
    if (!response.ok || !response.body) throw new Error(`the hub answered ${response.status}`);
    const advance = startStage(onProgress, `downloading ${name}`, bytes);
    const hash = createHash('sha256');
    let received = 0;
    for await (const chunk of response.body) {
      stall.refresh();
      received += chunk.length;
      if (received > bytes) break;
      hash.update(chunk);
      advance(chunk.length);
      yield chunk;
    }
    if (received !== bytes || hash.digest('hex') !== sha256) throw new Error('the download does not match its SHA-256');
  } finally {
    clearTimeout(stall);
    controller.abort();
  }
}
