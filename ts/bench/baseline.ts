// A saved benchmark, and what makes another comparable with it.
import { z } from 'zod';
import { checked } from '../support/checked.js';
import { fail } from '../support/errors.js';
import { readJson } from '../support/files.js';

const job = z.object({ model: z.string(), input: z.string(), threads: z.int(), processor: z.string() });
const baseline = z.object({ job, passes: z.array(z.object({ cpu: z.number().positive() })).min(1) });

/** `model` and `input` are checksums. */
export type Job = z.output<typeof job>;
export type Baseline = z.output<typeof baseline> & { name: string };

export function readBaseline(given: string | object): Baseline {
  const name = typeof given === 'string' ? given : 'the baseline';
  const saved = typeof given === 'string' ? readJson(given, 'INVALID_OPTION') : given;
  return { ...checked(baseline, saved, 'INVALID_OPTION', `${name} is not a saved benchmark: baseline`), name };
}

export function checkComparable({ name, job: saved }: Baseline, now: Job): void {
  const differences: Record<keyof Job, string> = {
    model: 'another model',
    input: 'other samples',
    threads: `--threads ${saved.threads}, not ${now.threads}`,
    processor: `another processor (${saved.processor})`,
  };
  for (const [field, difference] of Object.entries(differences) as [keyof Job, string][])
    if (saved[field] !== now[field])
      fail('INVALID_OPTION', `${name} was measured with ${difference}; use the same, or save a new baseline`);
}
