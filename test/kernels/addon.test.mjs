import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { native } from '../../dist/native/addon.js';
import { expectError, node, ROOT } from '../support/helpers.mjs';

test('a Rust panic becomes an exception', () =>
  expectError(() => native.raisePanic('on purpose'), 'INTERNAL', /on purpose/));

test('every exported function catches panics', () => {
  const folder = join(ROOT, 'crates/addon/src');
  const attributes = readdirSync(folder).flatMap(
    (name) => readFileSync(join(folder, name), 'utf8').match(/#\[napi.*\s+pub fn \w+/g) ?? [],
  );
  expect(attributes.length).toBeGreaterThan(Object.keys(native).length);
  expect(attributes.filter((attribute) => !attribute.includes('catch_unwind'))).toEqual([]);
});

test('a synchronous loop over a kernel does not pile up its results', () => {
  const script = `const { applyLinear } = require('spectrograde/kernels');
    const model = { mean: new Float64Array(1), weights: new Float64Array(1000).fill(1), offsets: new Float64Array(1000) };
    for (let call = 0; call < 250; call++) applyLinear(model, { data: new Float64Array(1000), rows: 1000, cols: 1 });
    console.log(process.resourceUsage().maxRSS / 1000)`;
  expect(Number(node(['-e', script], { cwd: ROOT }).stdout || Number.NaN)).toBeLessThan(500);
});

test('spectrograde/kernels loads neither ONNX Runtime nor sharp', () => {
  const script = `require('spectrograde/kernels').snv([1, 2]); console.log(Object.keys(require.cache).filter((path) => path.endsWith('.node')).join())`;
  expect(node(['-e', script], { cwd: ROOT }).stdout.trim()).toMatch(/^[^,]*spectrograde[.\w]*\.node$/);
});
