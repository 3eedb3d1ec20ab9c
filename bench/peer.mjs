// Runs the Python side of a case.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readHeader, readTensor, writeSafetensors } from '../dist/support/safetensors.js';

export const WORK = join(import.meta.dirname, 'work');
const PEERS = join(import.meta.dirname, 'peers');
const VENV = join(WORK, 'venv');
const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts' : 'bin', 'python');

// One thread, and OpenBLAS left to pick its fastest kernels.
const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...inherited } = process.env;
const THREAD_LIMITS = ['OMP', 'OPENBLAS', 'MKL', 'NUMBA'].map((library) => [`${library}_NUM_THREADS`, '1']);
export const peerEnvironment = { ...inherited, ...Object.fromEntries(THREAD_LIMITS), ORT_DISABLE_TELEMETRY: '1' };

export function installPeers() {
  const [wheels, sources] = ['requirements.txt', 'from-source.txt'].map((name) => join(PEERS, name));
  const requirements = readFileSync(wheels, 'utf8') + readFileSync(sources, 'utf8');
  const installed = join(VENV, 'installed.txt');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === requirements) return;
  mkdirSync(WORK, { recursive: true });
  execFileSync('python3', ['-m', 'venv', VENV], { stdio: 'inherit' });
  const install = (...args) => execFileSync(PYTHON, ['-m', 'pip', 'install', '-q', ...args], { stdio: 'inherit' });
  install('-r', wheels);
  install('--no-build-isolation', '-r', sources);
  writeFileSync(installed, requirements);
}

/** A command confined to one core, where the system can do that. */
export function onOneCore(command) {
  if (process.platform !== 'linux') return command;
  // A container may not have core 0.
  const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
  return ['taskset', '-c', core, ...command];
}

export function peerCommand(script, ...args) {
  return [PYTHON, join(PEERS, script), ...args];
}

/** Calls `work` of peers/kernels.py on typed arrays and settings. Gives its median time and its result, flattened. */
export function timePeer(work, tensors, settings = {}) {
  const [input, output] = [join(WORK, 'input.safetensors'), join(WORK, 'output.safetensors')];
  writeFileSync(input, writeSafetensors({}, new Map(Object.entries(tensors))));
  const [program, ...args] = onOneCore(peerCommand('kernels.py', work, JSON.stringify(settings), input, output));
  execFileSync(program, args, { env: peerEnvironment, stdio: 'inherit' });
  const bytes = readFileSync(output);
  const header = readHeader(bytes);
  return { ms: readTensor(bytes, header, 'ms')[0], result: readTensor(bytes, header, 'result') };
}

export const hasIntelex = process.platform === 'linux' && process.arch === 'x64';
