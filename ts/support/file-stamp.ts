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

/** Keeps the last thing read, until its file changes or its memory is wanted. `part` tells readings of one file apart. */
export function lastReading<Content extends object>(): (path: string, read: () => Content, part?: string) => Content {
  let last: { version: string; content: WeakRef<Content> } | undefined;
  return (path, read, part) => {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    const version = JSON.stringify([path, part, ino, size, mtimeMs, ctimeMs]);
    const content = (last?.version === version ? last.content.deref() : undefined) ?? read();
    last = { version, content: new WeakRef(content) };
    return content;
  };
}
