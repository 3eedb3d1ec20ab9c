// What runs the backbones: the CPU or a GPU, through the bundled ONNX Runtime or the user's own.
import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { fail } from '../support/errors.js';
import { load, packagePath } from '../support/package.js';

export const deviceOption = z.enum(['cpu', 'gpu']).default('cpu');

export type Device = z.output<typeof deviceOption>;

const PROBE_MS = 60_000;

let current: Device = 'cpu';

/** A worker runs one task at a time, and calls this before each. */
export function useDevice(device: Device): void {
  current = device;
}

/** The folder of the user's onnxruntime-node. It serves the CPU too, since two cannot be loaded in one process. */
export function ownRuntime(): string | undefined {
  const folder = process.env.SPECTROGRADE_ONNXRUNTIME;
  return folder ? resolve(folder) : undefined;
}

export function provider(device: Device = current): 'cpu' | 'webgpu' | 'cuda' {
  return device === 'cpu' ? 'cpu' : ownRuntime() ? 'cuda' : 'webgpu';
}

/** Features differ in their last digits from one of these to another. */
export function runtimeName(): string {
  const own = ownRuntime();
  return own ? `${provider()} ${load(join(own, 'package.json')).version}` : provider();
}

const working = new Set<string>();

/** Tries a small network in a process of its own, where a broken driver cannot end the host. */
export async function checkDevice(device: Device): Promise<void> {
  const [own, name] = [ownRuntime(), provider(device)];
  if ((device === 'cpu' && !own) || working.has(`${name} ${own}`)) return;
  // CUDA would otherwise round to 10 bits in convolutions.
  if (name === 'cuda') process.env.NVIDIA_TF32_OVERRIDE ??= '0';
  try {
    await promisify(execFile)(process.execPath, [packagePath('dist/backbones/probe.js'), device], {
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
      timeout: PROBE_MS,
      killSignal: 'SIGKILL',
    });
    working.add(`${name} ${own}`);
  } catch (error) {
    const { stdout, killed, signal, code } = error as Record<string, string | undefined>;
    const reason = stdout?.trim() || (killed ? 'it did not answer' : `it ended a trial process with ${signal ?? code}`);
    fail(
      'DEVICE_UNAVAILABLE',
      own
        ? `the onnxruntime-node at ${own} cannot run on ${name.toUpperCase()} (${reason}); correct SPECTROGRADE_ONNXRUNTIME, or unset it`
        : `no GPU can be used through WebGPU (${reason}); install the GPU's driver, on Linux with Vulkan, or use the device "cpu"`,
    );
  }
}
