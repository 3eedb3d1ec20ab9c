// What a worker can do. Each task takes and gives plain data.

import { type Device, useDevice } from '../backbones/device.js';
import { freeTables } from '../data/free.js';
import type { InputSpec } from '../data/inputs.js';
import { type CapturedSample, captureSample, type Sample } from '../data/sample.js';
import { score } from '../model/scoring.js';
import { watchCancelFlag } from '../support/cancel.js';
import { type Attempt, attempt } from '../support/errors.js';
import { choose } from '../training/choose.js';
import { fitMembers, testMembers, tryCandidates } from '../training/fold.js';
import { findGroups } from '../training/groups.js';
import { applyFixed, fitFixed } from '../training/shared-steps.js';

/** A task whose code is loaded when it is first asked for. */
function lazy<Input, Output>(
  load: () => Promise<(input: Input) => Output | Promise<Output>>,
): (input: Input) => Promise<Output> {
  return async (input) => (await load())(input);
}

const tasks = {
  score: (batch: Parameters<typeof score>[0]) => score(batch).finally(() => freeTables(batch.frames.values())),
  ...{ fitFixed, applyFixed, findGroups, tryCandidates, choose, testMembers, fitMembers },
  fitDomain: lazy(async () => (await import('../trust/limits.js')).fitDomain),
  seeSpectra: lazy(async () => (await import('../transfer/task.js')).seeSpectra),
  tryMethod: lazy(async () => (await import('../transfer/task.js')).tryMethod),
  capture: ({ inputs, sample }: { inputs: InputSpec[]; sample: Sample }): CapturedSample =>
    captureSample(inputs, sample, 1),
  outline: lazy(async () => (await import('../explain/task.js')).outline),
  explainRows: lazy(async () => (await import('../explain/task.js')).explainRows),
  samplePixels: lazy(async () => (await import('../cube/pixel-sample.js')).samplePixels),
  prepareCube: lazy(async () => (await import('../cube/mapping.js')).prepareCube),
  mapStrip: lazy(async () => (await import('../cube/strips.js')).mapStrip),
  modelFeatures: lazy(async () => (await import('../report/task.js')).modelFeatures),
  pictures: lazy(async () => (await import('../report/task.js')).pictures),
  timeStages: lazy(async () => (await import('../bench/stages.js')).timeStages),
  project: lazy(async () => (await import('../report/task.js')).project),
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

export interface Task {
  name: TaskName;
  input: unknown;
  device?: Device;
}

/** An error's code does not survive the trip between threads, so errors travel as data. */
export default function runTask(task: Task & { input: never; cancel: Int32Array }): Promise<Attempt<unknown>> {
  watchCancelFlag(task.cancel);
  useDevice(task.device ?? 'cpu');
  return attempt<unknown>(() => tasks[task.name](task.input));
}
