// Loading some 250 modules is nearly half of a small job, so the CLI and the worker are bundled, with zod and
// commander, into a few. `tsc` alone writes their entry points again, unbundled.
import { isAbsolute } from 'node:path';
import { build } from 'rolldown';

const external = (id) => !(isAbsolute(id) || /^(\.|(zod|commander)$)/.test(id));
// Slow to load, and commander needs it only for commands that are programs of their own.
const withoutChildProcess = {
  name: 'without-child-process',
  transform: (code, id) => (id.includes('commander') ? code.replace("require('node:child_process')", '{}') : null),
};

for (const [name, entry] of Object.entries({ cli: 'cli/main.js', worker: 'runtime/tasks.js' })) {
  // As deep as the modules were, since they find the package's root from there.
  const output = { dir: 'dist', entryFileNames: entry, chunkFileNames: `bundled-${name}/[name]-[hash].js` };
  await build({ input: `./dist/${entry}`, platform: 'node', external, plugins: [withoutChildProcess], output });
}
