import { statSync } from 'node:fs';

/** Changes when the file does. A folder has none, since writing results into it would change it. */
export function fileStamp(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs}` : '';
  } catch {
    // Whoever reads the file says what is wrong with it.
    return '';
  }
}
