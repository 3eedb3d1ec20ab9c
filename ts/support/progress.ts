import { z } from 'zod';

export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export type OnProgress = (progress: Progress) => void;

export const progressOption = z
  .custom<OnProgress>((value) => typeof value === 'function', 'expected a function')
  .optional();

/** Announces a stage, and returns the function that advances it. */
export function startStage(
  onProgress: OnProgress | undefined,
  stage: string,
  total: number,
): (amount?: number) => void {
  let done = 0;
  onProgress?.({ stage, done, total });
  return (amount = 1) => {
    done += amount;
    onProgress?.({ stage, done, total });
  };
}
