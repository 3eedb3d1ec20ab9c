import { resolve } from 'node:path';
import envPaths from 'env-paths';

export function cachePath(name: string): string {
  return resolve(process.env.SPECTROGRADE_CACHE || envPaths('spectrograde', { suffix: '' }).cache, name);
}
