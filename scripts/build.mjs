// Builds everything on a clone that has only Node and Rust: dependencies, the addon, ONNX Runtime's copy, and dist/.
import { execSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const root = join(import.meta.dirname, '..');
const { platform, arch } = process;
process.chdir(root);

// Tools write to standard error, which leaves `npm pack` and `npm run demo` their own output.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

async function buildAddon() {
  const { default: prebuildify } = await import('prebuildify');
  await promisify(prebuildify)({
    napi: true,
    tagLibc: platform === 'linux',
    shell: true,
    nodeGyp: 'node scripts/napi-build.mjs',
  });
  // The loader would prefer anything left in build/ to the prebuild.
  rmSync('build', { recursive: true });
}

// As a dependency, onnxruntime-node downloads CUDA libraries at install and fails where it cannot. So its JavaScript
// and this platform's binaries travel inside this package.
function copyOnnxRuntime() {
  const source = 'node_modules/onnxruntime-node';
  cpSync(`${source}/bin/napi-v6/${platform}/${arch}`, `prebuilds/${platform}-${arch}/onnxruntime`, {
    recursive: true,
    filter: (path) => !/providers_(cuda|tensorrt)/.test(path),
  });
  cpSync(`${source}/dist`, 'vendor/onnxruntime', { recursive: true, filter: (path) => !/\.(map|ts)$/.test(path) });
  writeFileSync('vendor/onnxruntime/package.json', '{ "type": "commonjs" }\n');
  const loader = readFileSync('vendor/onnxruntime/binding.js', 'utf8');
  const moved = loader.replace(/\.\.\/bin\/napi-v6\/([^/]+)\/([^/]+)\//, '../../prebuilds/$1-$2/onnxruntime/');
  if (moved === loader) throw new Error('onnxruntime-node loads its binary in a new way; update scripts/build.mjs');
  writeFileSync('vendor/onnxruntime/binding.js', moved);
}

if (!existsSync('node_modules/typescript')) run('npm ci --ignore-scripts --include=dev');
await buildAddon();
copyOnnxRuntime();
rmSync('dist', { recursive: true, force: true });
run('npx tsc');
cpSync('ts/native/binding.d.ts', 'dist/native/binding.d.ts');
run('node scripts/bundle.mjs');
chmodSync('dist/cli/main.js', 0o755);
