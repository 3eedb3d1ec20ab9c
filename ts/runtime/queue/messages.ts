// What producers and workers say to each other. BullMQ carries JSON only, so batches and answers travel beside it.
import { z } from 'zod';
import type { Attempt } from '../../support/errors.js';
import { readHeader, readTensor, type Tensor, writeSafetensors } from '../../support/safetensors.js';
import type { TaskOutput } from '../tasks.js';

const sha256Digits = z.hash('sha256');

export const jobData = z.object({
  producer: z.string(),
  /** The SHA-256 of the model file. */
  model: sha256Digits,
  /** How many times a worker has begun it. */
  tries: z.int(),
});

export type JobData = z.output<typeof jobData>;

/** Every version must keep these fields, by which a producer says why no worker takes its jobs. */
export const workerCard = z.object({ id: z.string(), version: z.string(), threads: z.int().min(1) });

export type WorkerCard = z.output<typeof workerCard>;

export interface Answer {
  job: string;
  worker: WorkerCard;
  /** Absent when the job has ended too many workers to be tried again. */
  outcome?: Attempt<TaskOutput<'score'>>;
}

export const MOST_TRIES = 3;

function mapValues(value: object, map: (item: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(map);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, map(item)]));
}

/** Plain data, with the typed arrays, maps, `undefined` and NaN that JSON would lose. */
export function encode(message: unknown): Buffer {
  const tensors = new Map<string, Tensor>();
  const packed = (value: unknown): unknown => {
    if (ArrayBuffer.isView(value)) return { $tensor: tensors.set(String(tensors.size), value as Tensor).size - 1 };
    if (value instanceof Map) return { $map: packed([...value]) };
    if (value === undefined) return { $undefined: true };
    if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
    return typeof value === 'object' && value ? mapValues(value, packed) : value;
  };
  return writeSafetensors({ message: JSON.stringify(packed(message)) }, tensors);
}

export function decode(bytes: Uint8Array): unknown {
  const header = readHeader(bytes);
  const unpacked = (value: unknown): unknown => {
    if (typeof value !== 'object' || !value) return value;
    if ('$tensor' in value) return readTensor(bytes, header, String(value.$tensor));
    if ('$map' in value) return new Map(unpacked(value.$map) as [unknown, unknown][]);
    if ('$undefined' in value) return undefined;
    return '$number' in value ? Number(value.$number) : mapValues(value, unpacked);
  };
  return unpacked(JSON.parse(header.metadata.message));
}
