// The table of a folder of spectra and photos, for its owner to fill in.
import { isAbsolute, parse, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { checked } from '../support/checked.js';
import { fail, messageOf } from '../support/errors.js';
import { groupBy, range, sum } from '../support/lists.js';
import { counted, listed } from '../support/text.js';
import { isFolder } from './file-kind.js';
import { type FolderFile, filesIn } from './folder.js';
import { partPath, readSpectraFile } from './spectrum-file.js';

/** A name that ends in the number or letter of a repeat, as `apple7_2`, `apple7-b`, `apple7 (2)` and `apple7_rep2` do. */
const REPEAT = /^(.*[^-_. (])[-_. (]+(?:(?:rep|scan|r)?[-_]?\d+|[a-z])\)?$/i;
/** Beyond these, the numbers that end the names count samples rather than repeats. */
const [FEWEST_SPECIMENS, MOST_REPEATS] = [3, 30];
const OWN_COLUMNS = ['id', 'spectrum', 'photo', 'cube', 'white', 'dark'];

export interface FolderTableOptions {
  /** Matched against each name without its extension. Its first group is the specimen; named groups become columns. */
  pattern?: string | RegExp;
  /** The folder in which the table will be saved. Without it, paths are absolute. */
  relativeTo?: string;
}

export interface FolderTable {
  columns: string[];
  rows: Record<string, string>[];
  /** What was passed over, and how specimens were found. */
  notes: string[];
}

const folderOptions = z.strictObject({
  pattern: z.union([z.string().min(1), z.instanceof(RegExp)]).optional(),
  relativeTo: z.string().optional(),
});

/** A spectrum, a photo, or one of each with the same name. */
interface Entry {
  id: string;
  label: string;
  /** Any folders below the label's. */
  folder: string;
  stem: string;
  spectrum?: string;
  photo?: string;
  cube?: string;
  white?: string;
  dark?: string;
}

interface Surveyed extends FolderFile {
  /** What each of its spectra measures. */
  quantities: (string | undefined)[];
  problem?: string;
}

function surveyed({ path, name, kind, head }: FolderFile): Surveyed {
  try {
    const spectra = kind === 'spectra' ? readSpectraFile(path, head).spectra : [];
    return { path, name, kind, quantities: spectra.map(({ quantity }) => quantity) };
  } catch (error) {
    return { path, name, kind, quantities: [], problem: messageOf(error) };
  }
}

export async function folderTable(folder: string, given: FolderTableOptions = {}): Promise<FolderTable> {
  const { pattern, relativeTo } = checked(folderOptions, given, 'INVALID_OPTION', 'options');
  if (typeof folder !== 'string' || !isFolder(folder)) fail('UNREADABLE_FILE', `${folder} is not a folder`);
  const notes: string[] = [];
  const { compare } = new Intl.Collator('en', { numeric: true });
  const files = Array.from(filesIn(folder), surveyed).sort((a, b) => compare(a.name, b.name));
  const others = files.filter(({ kind }) => kind === 'other').map(({ name }) => name);
  if (others.length > 0) notes.push(`passed over ${counted(others.length, 'file')} of another kind: ${listed(others)}`);
  const entries = files.some(({ kind }) => kind === 'cube') ? cubeEntries(files, notes) : entriesOf(files, notes);
  if (entries.length === 0) fail('MISSING_INPUT', [`${folder} holds no spectra or photos`, ...notes].join('; '));

  const named = pattern ? byPattern(entries, pattern, notes) : byRepeats(entries, notes);
  const cellOf = (path: string): string => {
    const cell = (relativeTo === undefined ? resolve(path) : relative(relativeTo, path)).replaceAll(sep, '/');
    return isAbsolute(cell) || /^[\p{L}\p{N}.]/u.test(cell) ? cell : `./${cell}`;
  };
  const kinds = (['spectrum', 'photo', 'cube', 'white', 'dark'] as const).filter((kind) =>
    entries.some((entry) => entry[kind]),
  );
  const lacking = entries.filter((entry) => kinds.some((kind) => !entry[kind])).map(({ id }) => id);
  if (lacking.length > 0) notes.push(`${listed(lacking)} lack one of ${listed(kinds)}; pair or remove them`);
  const isDeep = entries.some((entry) => entry.folder);
  const rows = entries.map((entry, row) => ({
    id: entry.id,
    label: entry.label,
    ...(isDeep ? { folder: entry.folder } : {}),
    ...named[row],
    ...Object.fromEntries(kinds.map((kind) => [kind, entry[kind] ? cellOf(entry[kind]) : ''])),
  }));
  return { columns: Object.keys(rows[0]), rows, notes };
}

function entriesOf(files: Surveyed[], notes: string[]): Entry[] {
  const withoutExtension = ({ name }: FolderFile): string => name.slice(0, name.length - parse(name).ext.length);
  const sameName = groupBy(
    files.filter(({ kind }) => kind !== 'other'),
    withoutExtension,
  );
  const entries = [...sameName].flatMap(([name, alike]): Entry[] => {
    const [scans, photos] = ['spectra', 'photo'].map((wanted) => alike.filter(({ kind }) => kind === wanted));
    const leaders = scans.length > 0 ? scans : photos;
    const { dir, base } = parse(name);
    const [label, ...deeper] = dir.split(sep);
    return leaders.flatMap((file) => {
      const id = (leaders.length > 1 ? file.name : name).replaceAll(sep, '/');
      const own = { label, folder: deeper.join('/'), stem: base };
      if (file.kind === 'photo') return { id, ...own, photo: file.path };
      if (file.problem) notes.push(`left out ${file.problem}`);
      const count = file.quantities.length;
      return range(count).map((index) => ({
        id: partPath(id, index, count),
        ...own,
        stem: partPath(own.stem, index, count),
        spectrum: partPath(file.path, index, count),
        photo: photos[0]?.path,
      }));
    });
  });
  const quantities = new Set(files.flatMap((file) => file.quantities).filter((quantity) => quantity !== undefined));
  if (quantities.size > 1) notes.push(`the files mix ${listed([...quantities])}; keep the rows of one of them`);
  return entries;
}

/** A cube named as a reference serves the others in its folder, if it is the only one there. */
function cubeEntries(files: FolderFile[], notes: string[]): Entry[] {
  const cubes = files.filter(({ kind }) => kind === 'cube');
  const roleOf = ({ name }: FolderFile): string | undefined =>
    /^(white|dark)([-_ ]?ref.*|\d*\.hdr)$/i.exec(parse(name).base)?.[1].toLowerCase();
  const others = files.filter(({ kind }) => kind === 'spectra' || kind === 'photo').map(({ name }) => name);
  if (others.length > 0) notes.push(`beside the cubes, passed over ${listed(others)}`);
  return [...groupBy(cubes, ({ name }) => parse(name).dir)].flatMap(([dir, own]) => {
    const [white, dark] = ['white', 'dark']
      .map((role) => own.filter((file) => roleOf(file) === role))
      .map((found) => (found.length === 1 ? found[0].path : undefined));
    const [label, ...deeper] = dir.split(sep);
    return own
      .filter((file) => !roleOf(file))
      .map(({ name, path }) => {
        const id = name.slice(0, -'.hdr'.length).replaceAll(sep, '/');
        return { id, label, folder: deeper.join('/'), stem: parse(name).name, cube: path, white, dark };
      });
  });
}

function byPattern(entries: Entry[], pattern: string | RegExp, notes: string[]): Record<string, string>[] {
  let expression: RegExp;
  try {
    expression = new RegExp(pattern, typeof pattern === 'string' ? '' : pattern.flags.replace(/[gy]/g, ''));
  } catch (error) {
    return fail('INVALID_OPTION', `options.pattern: ${messageOf(error)}`);
  }
  const found = entries.map(({ stem }) => {
    const match = expression.exec(stem);
    return match && (match.groups ?? { specimen: match[1] ?? match[0] });
  });
  const columns = Object.keys(
    found.find(Boolean) ?? fail('INVALID_OPTION', `options.pattern: it matches no name, such as "${entries[0].stem}"`),
  );
  const taken = columns.find((column) => OWN_COLUMNS.includes(column.toLowerCase()));
  if (taken) fail('INVALID_OPTION', `options.pattern: the table has its own column "${taken}"; rename the group`);
  const missed = entries.filter((_, row) => !found[row]).map(({ id }) => id);
  if (missed.length > 0) notes.push(`the pattern does not match ${listed(missed)}; fill in their ${listed(columns)}`);
  return found.map((groups) => Object.fromEntries(columns.map((column) => [column, groups?.[column] ?? ''])));
}

function byRepeats(entries: Entry[], notes: string[]): Record<string, string>[] {
  const specimenOf = ({ stem }: Entry): string => REPEAT.exec(stem)?.[1] ?? stem;
  const counts = [...groupBy(entries, ({ label }) => label).values()].map((own) => new Set(own.map(specimenOf)).size);
  const total = sum(counts);
  const areRepeats = total >= FEWEST_SPECIMENS && total < entries.length && entries.length <= MOST_REPEATS * total;
  if (!areRepeats || counts.every((count) => count === 1)) return [];
  const specimens = entries.map(specimenOf);
  notes.push(
    `took "${specimens[0]}" as the specimen of "${entries[0].stem}", and so on for ${new Set(specimens).size} specimens; --pattern gives another rule`,
  );
  return specimens.map((specimen) => ({ specimen }));
}
