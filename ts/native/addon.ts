import { fail, messageOf, SpectrogradeError } from '../support/errors.js';
import { load, packagePath } from '../support/package.js';
import type * as Binding from './binding.js';

/** The binding declares `ExternalObject` as a class, though it is only a type. */
type Addon = Omit<typeof Binding, 'ExternalObject'>;

/** Runs a call into Rust. Its refusal of an argument becomes `INVALID_INPUT`, and its panic `INTERNAL`. */
export function callNative<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (cause) {
    if (cause instanceof SpectrogradeError) throw cause;
    if ((cause as { code?: string }).code !== 'GenericFailure') fail('INVALID_INPUT', messageOf(cause));
    throw new SpectrogradeError('INTERNAL', `a kernel failed, which is a bug in spectrograde: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function loadAddon(): Addon {
  try {
    return load('node-gyp-build')(packagePath());
  } catch (cause) {
    const remedy =
      'Install from a tarball built for this platform, or from git with Rust on the PATH and without --ignore-scripts';
    const message = `spectrograde has no working binary for ${process.platform}-${process.arch}. ${remedy}. (${messageOf(cause).trim()})`;
    throw new SpectrogradeError('NO_BINARY', message, { cause });
  }
}

const { TableReader, ...functions } = loadAddon();

export { TableReader };

export const native = Object.fromEntries(
  Object.entries<(...args: never[]) => unknown>(functions).map(([name, kernel]) => [
    name,
    (...args: never[]) => callNative(() => kernel(...args)),
  ]),
) as Omit<Addon, 'TableReader'>;
