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

test('spectrograde/kernels loads neither ONNX Runtime nor sharp', () => {
  const script = `require('spectrograde/kernels').snv([1, 2]); console.log(Object.keys(require.cache).filter((path) => path.endsWith('.node')).join())`;
  expect(node(['-e', script], { cwd: ROOT }).stdout.trim()).toMatch(/^[^,]*spectrograde[.\w]*\.node$/);
});
