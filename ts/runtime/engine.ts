// Where a model's batches are scored. Reading, ordering, gathering and resuming are the same whatever the engine.
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { type Device, deviceOption } from '../backbones/device.js';
import type { ModelContent, OpenModel, Scorer } from '../model/fitted.js';
import { isLight } from '../model/light.js';
import { planScoring, scorePlanned } from '../model/scoring.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { stopIfAborted } from '../support/cancel.js';
import { attempt, fail } from '../support/errors.js';
import { type OnProgress, progressOption } from '../support/progress.js';
import type { TaskInput, TaskOutput } from './tasks.js';
import type { Call } from './workers.js';

export interface Engine {
  /** The most rows in a batch. */
  readonly batchRows: number;
  /** How many batches one run keeps unanswered. It may change during the run. */
  readonly inFlight: number;
  /** Whether all of scoring is on the calling thread, where reading ahead gains nothing. */
  readonly isDirect?: boolean;
  /** Batches may finish in any order. A bad row is among the result's faults; a rejection ends the run. */
  score(batch: TaskInput<'score'>, call: Call): Promise<TaskOutput<'score'>>;
  /** Called once, when every batch has been answered or called off. */
  close(): Promise<void>;
}

/** The options of `loadModel` that are for its engine, and their schemas. */
export interface EngineOptions {
  /** Reports the download of weights, if the model needs one. */
  onProgress?: OnProgress;
  /** Where backbones run; `cpu` by default. */
  device?: Device;
  /** The URL of a Redis or Valkey server, whose workers then do the scoring. */
  queue?: string;
  /** Told when a queue has no worker or loses its server. Without it, or if it throws, these are process warnings. */
  onWarning?: (message: string) => void;
}

export const engineOptions = {
  onProgress: progressOption,
  device: deviceOption,
  queue: z.string().optional(),
  onWarning: z
    .custom<(message: string) => void>((value) => typeof value === 'function', 'expected a function')
    .optional()
    // It is called from timers, where an error would end the host.
    .transform((warn = process.emitWarning) => (message: string): void => {
      void attempt(() => warn(message)).then((told) => 'fault' in told && process.emitWarning(message));
    }),
};

/** The turn of the event loop that the latest batch was given. */
let lastTurn: Promise<void> = Promise.resolve();

/** Scores on the calling thread, one batch of any model to a turn of its event loop. Single calls gather meanwhile. */
function directEngine({ content, batchRows }: OpenModel): Engine {
  let scorer: Scorer | undefined;
  return {
    batchRows,
    inFlight: 1,
    isDirect: !content.inputs.some((spec) => spec.kind === 'spectrum' && spec.perPixel),
    async score({ frames, outliers = false }, { signal }) {
      lastTurn = lastTurn.then(() => setImmediate());
      await lastTurn;
      stopIfAborted(signal);
      scorer ??= planScoring(content);
      return scorePlanned(scorer, frames, outliers);
    },
    close: async () => {},
  };
}

export function localEngine(model: OpenModel): Engine {
  const { content, workers, batchRows } = model;
  if (isLight(content, batchRows)) return directEngine(model);
  return {
    batchRows,
    inFlight: 2 * workers.threads,
    score: (batch, call) => workers.run('score', batch, call),
    close: async () => {},
  };
}

export async function prepareSteps({ nodes }: ModelContent, onProgress?: OnProgress): Promise<void> {
  for (const node of nodes) if ('step' in node) await stepNamed<Transform>(node.step).prepare?.(node.state, onProgress);
}

export async function openEngine(model: OpenModel, options: EngineOptions): Promise<Engine> {
  const { onProgress, device, queue, onWarning } = z.object(engineOptions).parse(options);
  if (queue !== undefined && device !== 'cpu')
    fail('INVALID_OPTION', 'with a queue, the workers do the scoring: give the device to them');
  if (queue === undefined && !isLight(model.content, model.batchRows)) model.workers.warmUp();
  await model.workers.runOn(device);
  await prepareSteps(model.content, onProgress);
  if (queue === undefined) return localEngine(model);
  return (await import('./queue/producer.js')).queueEngine(model, queue, onWarning);
}
