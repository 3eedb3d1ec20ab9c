// Loading some 250 modules is nearly half of a small job, so the CLI and the worker are bundled, with zod, into a few.
// `tsc` alone writes their entry points again, unbundled.
import { readdirSync, writeFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { build } from 'rolldown';

const external = (id) => !(isAbsolute(id) || /^(\.|zod$)/.test(id));
const entries = {
  // The CLI imports each command by its name.
  cli: readdirSync('dist/cli')
    .filter((name) => name.endsWith('.js'))
    .map((name) => `./dist/cli/${name}`),
  worker: './dist/runtime/tasks.js',
};
// As deep as the modules were, since they find the package's root from there.
for (const [name, input] of Object.entries(entries))
  await build({ input, platform: 'node', external, output: { dir: `dist/bundled-${name}` } });
writeFileSync('dist/cli/main.js', "#!/usr/bin/env node\nimport '../bundled-cli/main.js';\n");
writeFileSync('dist/runtime/tasks.js', "export { default } from '../bundled-worker/tasks.js';\n");
