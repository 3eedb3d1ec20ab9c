// Builds a git ref beside the working tree, sharing with it whatever is the same in both.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');
const PACKAGES = ['package-lock.json'];
const ADDON = [...PACKAGES, 'crates', 'Cargo.toml', 'Cargo.lock', '.cargo', 'rust-toolchain*', 'scripts'];

const git = (args, env) =>
  execFileSync('git', args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...env } }).trim();

export function commitOf(ref) {
  try {
    return git(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]);
  } catch {
    return undefined;
  }
}

/** The folder of the built package, which is kept for the next run. */
export function buildRef(commit, work) {
  const differs = (paths) =>
    git(['diff', '--name-only', commit, '--', ...paths]) ||
    git(['ls-files', '--others', '--exclude-standard', '--', ...paths]);
  const shared = [differs(PACKAGES) ? [] : 'node_modules', differs(ADDON) ? [] : ['prebuilds', 'vendor']].flat();
  const folder = join(work, 'ref');
  const [stamp, contents] = [join(folder, 'built.txt'), [commit, ...shared].join(' ')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === contents) return folder;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const ownIndex = { GIT_INDEX_FILE: join(folder, 'index') };
  git(['read-tree', commit], ownIndex);
  git(['checkout-index', '--all', `--prefix=${folder}/`], ownIndex);
  for (const name of shared) symlinkSync(join(ROOT, name), join(folder, name), 'junction');
  const target = join(work, 'target');
  const env = { ...process.env, CARGO_TARGET_DIR: target };
  const run = (command) => execSync(command, { cwd: folder, env, stdio: ['ignore', 2, 2] });
  if (shared.includes('prebuilds')) {
    run('npx tsc --noCheck');
    if (existsSync(join(folder, 'scripts/bundle.mjs'))) run('node scripts/bundle.mjs');
  } else {
    // A copy spares compiling the dependencies again. Sharing the folder would let Cargo mix up the two sides' crates.
    const [own, filter] = [join(ROOT, 'target'), (path) => basename(path) !== 'debug'];
    if (!existsSync(target) && existsSync(own))
      cpSync(own, target, { recursive: true, preserveTimestamps: true, filter });
    run('npm run -s build');
  }
  writeFileSync(stamp, contents);
  return folder;
}

/** The working tree's build, laid out like the ref's: even the length of a path moves memory about, and so timings. */
export function copyTree(work) {
  const folder = join(work, 'new');
  rmSync(folder, { recursive: true, force: true });
  for (const name of ['dist', 'models', 'package.json'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  for (const name of ['node_modules', 'prebuilds', 'vendor'])
    symlinkSync(join(ROOT, name), join(folder, name), 'junction');
  return folder;
}
