// A page is handed on, so it does not say where its files were kept.
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { escape as escaped } from 'html-escaper';
import { Html } from './html.js';

/** A folder's name may hold spaces, but not a file's ending, an option or another path. */
const NAME = String.raw`(?! )(?:(?!\.\w{2,4}[ ,:&]| --|(?:[ =]|&#39;)(?:\w:)?[\\/]|&quot;)[^\\/\n<>])+`;
/** The folders of an absolute path, in escaped text. */
const FOLDERS = new RegExp(String.raw`(?<=[>\s(=]|&#39;|&quot;)(?:[A-Za-z]:)?[\\/]+(?:${NAME}[\\/]+)+`, 'g');

/** Paths from the working folder, or else by as few last folders as tell them from the others on the page. */
export function withoutFolders({ markup }: Html): Html {
  const [here, home] = [process.cwd(), homedir()].map((folder) => escaped(folder + sep));
  const partsOf = (folders: string): string[] => folders.replace(home, `~${sep}`).split(/(?<=[\\/])(?![\\/])/);
  const all = [...new Set(markup.match(FOLDERS))].map(partsOf);
  const shortened = (folders: string): string => {
    if (folders.startsWith(here) && (here === home || !home.startsWith(here))) return folders.slice(here.length);
    const own = partsOf(folders);
    for (let kept = 1; kept < own.length; kept++) {
      const tail = own.slice(-kept).join('');
      if (all.filter((other) => other.slice(-kept).join('') === tail).length === 1) return `…${sep}${tail}`;
    }
    return own.join('');
  };
  return new Html(markup.replace(FOLDERS, shortened));
}
