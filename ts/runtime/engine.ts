// Where a model's batches are scored. Reading, ordering, gathering and resuming are the same whatever the engine.
import type { OpenModel } from '../model/fitted.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import type { TaskInput, TaskOutput } from './tasks.js';
import type { Call } from './workers.js';

export interface Engine {
  /** The most rows in a batch. */
  readonly batchRows: number;
  /** How many batches one run keeps unanswered. It is read when the run starts. */
  readonly inFlight: number;
  /** Batches may finish in any order. A bad row is among the result's faults; a rejection ends the run. */
  score(batch: TaskInput<'score'>, call: Call): Promise<TaskOutput<'score'>>;
  /** Called once, when every batch has been answered or called off. */
  close(): Promise<void>;
}

/** The options of `loadModel` that are for its engine, and their schemas. */
export interface EngineOptions {
  /** Reports the download of weights, if the model needs one. */
  onProgress?: OnProgress;
}

export const engineOptions = { onProgress: progressOption };

export function localEngine({ workers, batchRows }: OpenModel): Engine {
  return {
    batchRows,
    inFlight: 2 * workers.threads,
    score: (batch, call) => workers.run('score', batch, call),
    close: async () => {},
  };
}

export async function openEngine(model: OpenModel, { onProgress }: EngineOptions): Promise<Engine> {
  for (const node of model.content.nodes)
    if ('step' in node) await stepNamed<Transform>(node.step).prepare?.(node.state, onProgress);
  return localEngine(model);
}
