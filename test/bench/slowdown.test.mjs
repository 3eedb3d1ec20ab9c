import { expect, test } from 'vitest';
import { Trial } from '../../bench/guard/trial.mjs';
import { verdictOf } from '../../dist/bench/slowdown.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';

const RUNS = 2000;

/** Simulated runs, in which each timing has log-normal noise and one in ten is up to twice as long. */
function simulate(slowdown, noise, clock) {
  const random = seeded(1);
  const timing = () => Math.exp(noise * normal(random)) * (random() < 0.1 ? 1 + random() : 1);
  const runs = range(RUNS).map(() => {
    const ratios = [];
    while (!verdictOf(ratios, 0.075, clock)) ratios.push((slowdown * timing()) / timing());
    return { verdict: verdictOf(ratios, 0.075, clock), pairs: ratios.length };
  });
  return {
    failed: runs.filter(({ verdict }) => verdict === 'slower').length / RUNS,
    pairs: sum(runs.map(({ pairs }) => pairs)) / RUNS,
  };
}

test.each([0.01, 0.03, 0.08])('equal code passes in a few pairs, with noise of %d', (noise) => {
  const { failed, pairs } = simulate(1, noise);
  expect(failed).toBe(0);
  expect(pairs).toBeLessThan(10);
});

test('no amount of noise makes equal code fail once in 300', () => {
  for (const noise of [0.3, 3]) expect(simulate(1, noise).failed).toBeLessThan(1 / 300);
  expect(simulate(1, 3, 'wall').failed).toBe(0);
});

test.each([0.01, 0.03])('a slowdown of 15%% is caught, with noise of %d', (noise) => {
  expect(simulate(1.15, noise).failed).toBeGreaterThan(0.98);
});

test('faster code, and a slowdown well within the tolerance, pass', () => {
  for (const slowdown of [0.5, 1.03]) expect(simulate(slowdown, 0.02).failed).toBe(0);
});

test('one bad pair decides nothing, and pairs that never agree end as unclear', () => {
  expect(verdictOf([50], 0.075)).toBeUndefined();
  expect(verdictOf([50, 1, 1, 1, 1], 0.075)).toBe('same');
  const wavering = range(60).map((pair) => (pair % 2 ? 1.07 : 1.08));
  expect([verdictOf(wavering.slice(1), 0.075), verdictOf(wavering, 0.075)]).toEqual([undefined, 'unclear']);
});

const USUAL = { cpu: 10, wall: 10 };

test.each([
  ['the same', USUAL, USUAL, 'ok', false],
  ['more work', USUAL, { cpu: 11.5, wall: 11.5 }, 'SLOWER', true],
  ['more waiting', USUAL, { cpu: 10, wall: 11.5 }, 'SLOWER', true],
  ['less work', { cpu: 20, wall: 20 }, USUAL, 'ok', false],
  ['new in the tree', undefined, USUAL, 'not compared', false],
  ['broken in the tree', USUAL, undefined, 'BROKEN', true],
  ['broken in both', undefined, undefined, 'BROKEN', true],
])("the guard's outcome for a workload that is %s", async (name, ref, tree, outcome, fails) => {
  const trial = new Trial(name);
  const cost = (side) => ({ ref, tree })[side] ?? Promise.reject(new Error('no such function'));
  while (!trial.outcome) trial.add([await trial.onEach(['ref', 'tree'], cost)]);
  expect([trial.outcome, trial.fails]).toEqual([outcome, fails]);
});
