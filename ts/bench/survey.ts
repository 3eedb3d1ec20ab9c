// One reading of the tables, which times each stage and notes what was read.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import type { Frame } from '../data/frame.js';
import type { Sample } from '../data/sample.js';
import type { OpenModel } from '../model/fitted.js';
import { soundFrames } from '../model/scoring.js';
import type { Source } from '../model/sources.js';
import { sampleAt } from './singles.js';

const MOST_SINGLES = 200;

export interface Survey {
  rows: number;
  /** Of the values that the model reads, wherever their files are. */
  checksum: string;
  /** Milliseconds for all the rows. */
  stages: Map<string, number>;
  /** The first rows that could be read. */
  singles: Sample[];
}

/** A photo counts by its size. */
function contentOf(frame: Frame): Float64Array {
  if (frame.kind === 'table') return frame.data;
  return Float64Array.from(frame.sources, (path) => statSync(path as string, { throwIfNoEntry: false })?.size ?? 0);
}

export async function survey({ content, workers, file, checksum }: OpenModel, read: () => Source): Promise<Survey> {
  const hashes = new Map(content.inputs.map(({ name }) => [name, createHash('sha256')]));
  const [stages, singles] = [new Map<string, number>(), [] as Sample[]];
  const add = (stage: string, ms: number): unknown => stages.set(stage, (stages.get(stage) ?? 0) + ms);
  let [rows, since] = [0, performance.now()];
  for await (const samples of read().batches) {
    add('reading', performance.now() - since);
    const { sound, frames } = soundFrames(samples);
    rows += samples.ids.length;
    for (const [name, frame] of frames) hashes.get(name)?.update(contentOf(frame));
    for (const row of sound.slice(0, MOST_SINGLES - singles.length)) singles.push(sampleAt(samples, row));
    if (sound.length > 0)
      for (const [stage, ms] of await workers.run('timeStages', { file, checksum, frames, outliers: true }))
        add(stage, ms);
    since = performance.now();
  }
  return { rows, checksum: [...hashes.values()].map((hash) => hash.digest('hex')).join(), stages, singles };
}
