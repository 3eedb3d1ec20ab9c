import { randomUUID } from 'node:crypto';
import {
  accessSync,
  constants,
  createWriteStream,
  existsSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type ErrorCode, fail, messageOf, SpectrogradeError } from './errors.js';

const unfinished = new Set<string>();

function removeUnfinished(): void {
  for (const path of unfinished) rmSync(path, { force: true });
}

export function unreadable(path: string, error: unknown): never {
  const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  return fail(
    'UNREADABLE_FILE',
    missing ? `${path} does not exist; check the path` : `cannot read ${path}: ${messageOf(error)}`,
  );
}

export async function readBytes(path: string): Promise<Buffer> {
  return readFile(path).catch((error) => unreadable(path, error));
}

/** `code` is for a file that is not JSON. */
export function readJson(path: string, code: ErrorCode): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    return error instanceof SyntaxError
      ? fail(code, `${path} is not JSON (${error.message}); correct it`)
      : unreadable(path, error);
  }
}

/** Fails now, rather than after the work whose result goes to `path`. */
export function checkWritable(path: string): void {
  try {
    accessSync(join(dirname(path), '/'), constants.W_OK);
  } catch {
    fail('WRITE_FAILED', `cannot write ${path}: its folder does not exist or is not writable`);
  }
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) fail('WRITE_FAILED', `cannot write ${path}: it is not a regular file`);
}

/** `FILE#PART` names a sheet of a workbook, or one of a file's spectra. */
export function splitPart(path: string): [file: string, part?: string] {
  const at = path.lastIndexOf('#');
  return at > 0 && !existsSync(path) && existsSync(path.slice(0, at))
    ? [path.slice(0, at), path.slice(at + 1)]
    : [path];
}

/** The files that a command's inputs may stand for: each is a path, or `NAME=FILE`, and may name a part. */
export function filesOf(inputs: (string | undefined)[]): string[] {
  return inputs
    .flatMap((input) => (input === undefined ? [] : [input, input.slice(input.indexOf('=') + 1)]))
    .map((path) => splitPart(path)[0]);
}

/** Fails before any work if `out` cannot be written, or is one of the files that the command reads. */
export function checkOutput(out: string, inputs: (string | undefined)[]): void {
  checkWritable(out);
  const identity = (path: string): string | undefined => {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats && `${stats.dev} ${stats.ino}`;
  };
  const own = identity(out);
  if (own && filesOf(inputs).some((path) => identity(path) === own))
    fail('INVALID_OPTION', `--out would overwrite the input ${out}; name another file`);
}

type Chunk = string | Uint8Array;

/** Writes beside `path` and renames, so that `path` holds either what it held before or the whole of `content`. */
export async function writeWhole(path: string, content: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
  checkWritable(path);
  const existing = statSync(path, { throwIfNoEntry: false });
  const destination = existing ? realpathSync(path) : path;
  const temporary = `${destination}.${randomUUID().slice(0, 8)}.tmp`;
  if (unfinished.size === 0) process.on('exit', removeUnfinished);
  unfinished.add(temporary);
  let closed: Promise<void> | undefined;
  try {
    // Opened at once: an open still under way at exit would create the file after it was removed.
    const file = createWriteStream(temporary, { fd: openSync(temporary, 'wx', existing?.mode), flush: true });
    closed = new Promise((resolve) => file.once('close', resolve));
    await pipeline(content, file);
    await rename(temporary, destination);
  } catch (error) {
    await closed;
    rmSync(temporary, { force: true });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new SpectrogradeError('WRITE_FAILED', `cannot write ${path}: ${error.message}`, { cause: error });
  } finally {
    unfinished.delete(temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinished);
  }
}
