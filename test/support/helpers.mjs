import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { afterAll, expect, inject } from 'vitest';
import { range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';

fc.configureGlobal({ seed: 1, numRuns: 60 });

export const ROOT = join(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli/main.js');
export const PACKAGE_URL = pathToFileURL(join(ROOT, 'dist/index.js')).href;
export const hasWeights = inject('hasWeights');
/** The folder that holds the real data sets, in data/. */
export const SAMPLES = process.env.SPECTROGRADE_SAMPLES;

export function fixture(name) {
  return JSON.parse(readFileSync(join(ROOT, 'test/fixtures', `${name}.json`), 'utf8'));
}

/** The noise of test/oracle/fixture.py. */
export function patterned(count, salt) {
  return range(count).map((index) => ((index * index * 7919 + index * 104729 + salt * 15485863) % 65521) / 32760 - 1);
}

/** A folder for one test file. The result gives a path in it, and writes `content` there if there is any. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'spectrograde-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name = '', content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content !== undefined) writeFileSync(path, content);
    return path;
  };
}

export function node(args, options = {}) {
  return spawnSync(process.execPath, args, { encoding: 'utf8', ...options, env: { ...process.env, ...options.env } });
}

export function cli(args, options) {
  return node([CLI, ...args], options);
}

/** Within `tolerance`, relative to the expected value where that is above 1. */
export function expectClose(actual, expected, tolerance) {
  const wanted = Array.isArray(expected) ? expected.flat() : expected;
  expect(actual.length).toBe(wanted.length);
  const worst = range(wanted.length).reduce(
    (most, index) => Math.max(most, Math.abs(actual[index] - wanted[index]) / Math.max(1, Math.abs(wanted[index]))),
    0,
  );
  expect(worst).toBeLessThanOrEqual(tolerance);
}

export async function expectError(work, code, message) {
  await expect((async () => work())()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
}

export async function collect(source) {
  const items = [];
  for await (const item of source) items.push(item);
  return items;
}

/** Spectra in which one peak grows with `amount`, and so with `label`. */
export function simulatedSpectra({ rows = 45, bands = 40, signal = 0.1, seed = 1 } = {}) {
  const random = seeded(seed);
  const axis = range(bands).map((band) => 900 + 5 * band);
  const label = range(rows).map((row) => ['high', 'low', 'mid'][row % 3]);
  const amount = label.map((name) => Number(({ low: 0, mid: 1, high: 2 }[name] + 0.1 * normal(random)).toFixed(3)));
  const values = amount.map((level) => {
    const depths = range(6).map(
      (peak) => 0.3 + 0.1 * Math.sin(2 * peak) + 0.02 * normal(random) + (peak === 2 ? signal * level : 0),
    );
    const at = (band) =>
      depths.reduce(
        (value, depth, peak) => value + depth * Math.exp(-((((6 * band) / bands - peak - 0.5) * 1.5) ** 2)),
        0.002 * normal(random),
      );
    return range(bands).map((band) => Number(at(band).toFixed(5)));
  });
  return { axis, values, label, amount, id: range(rows).map((row) => `s${row + 1}`) };
}

export function csv(rows, separator = ',') {
  return `${rows.map((row) => row.join(separator)).join('\n')}\n`;
}

/** The header and rows of a table of `simulatedSpectra`. */
export function spectraRows({ axis, values, label, amount, id }) {
  return [
    ['id', 'label', 'amount', ...axis],
    ...values.map((row, index) => [id[index], label[index], amount[index], ...row]),
  ];
}
