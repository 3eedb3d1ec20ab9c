// A batch for a machine that shares no disk with this one: values and bytes, and never a path to open.
import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import type { Frame, PhotoSource } from '../../data/frame.js';
import { Photo } from '../../data/photo/photo.js';
import type { RowFaults } from '../../steps/step.js';
import { checked } from '../../support/checked.js';
import { type Attempt, attempt, fail } from '../../support/errors.js';
import type { TaskInput } from '../tasks.js';
import { decode, encode } from './messages.js';

/** For the photos of one sample, so that a whole batch fits in one of the server's values. */
const MOST_PHOTO_MB = 100;
const NO_PHOTO = new Uint8Array();

/** Unknown fields are dropped. */
const sentFrames = z.map(
  z.string(),
  z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('table'),
      data: z.instanceof(Float64Array),
      rows: z.int(),
      cols: z.int(),
      names: z.custom<string[]>(),
      axis: z.custom<number[]>().optional(),
      categories: z.custom<(string[] | null)[]>().optional(),
    }),
    z.object({
      kind: z.literal('photos'),
      rows: z.int(),
      sources: z.array(z.instanceof(Uint8Array)),
      names: z.array(z.string().optional()),
    }),
  ]),
);

async function bytesOf(source: PhotoSource, megabytes: number): Promise<Uint8Array> {
  const isPath = typeof source === 'string';
  const stats = isPath ? await stat(source).catch(() => undefined) : undefined;
  const size = isPath ? (stats?.isFile() ? stats.size : 0) : source.length;
  if (size > megabytes * 1e6)
    fail(
      'BAD_PHOTO',
      `${isPath ? source : 'the photo'} takes ${Math.ceil(size / 1e6)} MB, and a queue carries photos of up to ${megabytes} MB`,
    );
  const bytes = isPath && size > 0 ? await readFile(source).catch(() => NO_PHOTO) : isPath ? NO_PHOTO : source;
  // For the words in which a local run refuses it.
  if (bytes.length === 0) await Photo.open(source);
  return bytes;
}

export interface PackedBatch {
  bytes: Buffer;
  /** A photo that cannot be sent goes as none, and this says why. */
  unsent: RowFaults;
}

export async function packBatch({ frames, file, checksum, ...options }: TaskInput<'score'>): Promise<PackedBatch> {
  const megabytes = Math.floor(MOST_PHOTO_MB / [...frames.values()].filter(({ kind }) => kind === 'photos').length);
  const [sent, unsent] = [new Map<string, object>(), new Map() as RowFaults];
  for (const [input, frame] of frames) {
    if (frame.kind === 'table') {
      sent.set(input, { ...frame, origins: undefined });
      continue;
    }
    const read: Attempt<Uint8Array>[] = await Promise.all(
      frame.sources.map((source) => attempt(() => bytesOf(source, megabytes))),
    );
    for (const [row, photo] of read.entries()) if ('fault' in photo && !unsent.has(row)) unsent.set(row, photo.fault);
    sent.set(input, {
      ...frame,
      sources: read.map((photo) => ('value' in photo ? photo.value : NO_PHOTO)),
      names: frame.sources.map((source) => (typeof source === 'string' ? source : undefined)),
    });
  }
  return { bytes: encode({ ...options, frames: sent }), unsent };
}

/** A row may have failed before its photo was looked for, and then keeps that reason, as it would locally. */
export function explainUnsent(faults: RowFaults, unsent: RowFaults): void {
  for (const [row, fault] of unsent) if (faults.get(row)?.code === 'MISSING_INPUT') faults.set(row, fault);
}

export function unpackBatch(bytes: Uint8Array): { frames: Map<string, Frame> } {
  return checked(z.looseObject({ frames: sentFrames }), decode(bytes), 'INVALID_INPUT', 'the batch');
}
