import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { cachePath } from '../support/cache-folder.js';
import { cancelled } from '../support/cancel.js';
import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { unreadable, writeWhole } from '../support/files.js';
import { type OnProgress, startStage } from '../support/progress.js';
import type { Backbone } from './catalogue.js';

const STALL_MS = 60_000;

export function weightsPath({ name, file }: Backbone): string {
  return cachePath(name + extname(file));
}

export function ownFilePath(sha256: string): string {
  return cachePath(`${sha256}.onnx`);
}

async function checksumOf(path: string): Promise<string> {
  if (!(await stat(path)).isFile()) throw new Error('it is not a regular file');
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest('hex');
}

export function checksumOfOwn(path: string): Promise<string> {
  return checksumOf(path).catch((error) => unreadable(path, error));
}

async function isWhole(path: string, sha256: string): Promise<boolean> {
  return (await checksumOf(path).catch(() => '')) === sha256;
}

/** Copies a user's network into the cache, where its checksum finds it from any folder. A model gives the one `trained` with. */
export async function ensureOwnFile(path: string, trained?: string): Promise<void> {
  const sha256 = trained ?? (await checksumOfOwn(path));
  const cached = ownFilePath(sha256);
  if (await isWhole(cached, sha256)) return;
  if (!(await isWhole(path, sha256))) {
    const [code, state] = existsSync(path)
      ? (['BAD_MODEL', 'holds other weights than'] as const)
      : (['WEIGHTS_UNAVAILABLE', 'is missing, and is'] as const);
    fail(code, `${path} ${state} the backbone that it was trained with; put the original there, or at ${cached}`);
  }
  await storeOwnFile(sha256, createReadStream(path));
}

export async function storeOwnFile(sha256: string, content: Uint8Array[] | AsyncIterable<Uint8Array>): Promise<void> {
  await mkdir(dirname(ownFilePath(sha256)), { recursive: true }).catch(() => {});
  await writeWhole(ownFilePath(sha256), content);
}

/** Makes sure that the cache holds exactly the pinned weights, downloading them if it does not. */
export async function ensureWeights(backbone: Backbone, onProgress?: OnProgress, signal?: AbortSignal): Promise<void> {
  const path = weightsPath(backbone);
  if (await isWhole(path, backbone.sha256)) return;
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const url = `${hub}/${backbone.repository}/resolve/main/${backbone.file}`;
  try {
    if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) throw new Error('HF_HUB_OFFLINE is set');
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, verifiedDownload(url, backbone, onProgress, signal));
  } catch (error) {
    if (signal?.aborted) cancelled();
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
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const controller = new AbortController();
  const stall = setTimeout(() => controller.abort(new Error('the download stalled')), STALL_MS);
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any(signal ? [signal, controller.signal] : [controller.signal]),
    });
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
