import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root: string = fileURLToPath(new URL('../..', import.meta.url));

export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

/** Loads a module synchronously and only when it is needed. Relative paths start at the package root. */
export const load: NodeJS.Require = createRequire(packagePath('package.json'));

export function packageVersion(): string {
  return load('./package.json').version;
}
