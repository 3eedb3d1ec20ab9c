// Installs the package into empty folders as a user would, then trains and predicts with it.
// Usage: node test/package/install.mjs [tarball] [git]. The git install takes the last commit, and compiles it.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const root = join(import.meta.dirname, '../..');
const table = 'node_modules/spectrograde/examples/tecator/tecator.csv';
const hasRust = (folder) => ['cargo', 'cargo.exe'].some((name) => existsSync(join(folder, name)));
const withoutRust = {
  ...process.env,
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !hasRust(folder))
    .join(delimiter),
};

// In int8, so that the packed ONNX Runtime runs too.
const useApi = `(async () => {
  const data = await readDataset('${table}', { target: 'fat', where: 'set=test' });
  const steps = [{ step: 'field' }, { step: 'embed', precision: 'int8' }];
  const model = await train(data, { recipe: { branches: [{ input: 'spectrum', steps }], estimator: { step: 'ridge' } }, validate: false });
  const saved = await loadModel('fat.sgm');
  console.log(JSON.stringify([(await model.predict(data)).length, (await saved.evaluate(data)).r2 > 0.9, [...snv([1, 2, 3]).data]]));
})();`;
const programs = {
  'use.mjs': `import { loadModel, readDataset, train } from 'spectrograde'; import { snv } from 'spectrograde/kernels'; ${useApi}`,
  'use.cjs': `const { loadModel, readDataset, train } = require('spectrograde'); const { snv } = require('spectrograde/kernels'); ${useApi}`,
};

for (const source of process.argv.length > 2 ? process.argv.slice(2) : ['tarball', 'git']) {
  const folder = mkdtempSync(join(tmpdir(), 'spectrograde-install-'));
  const run = (command, env = withoutRust) => execSync(command, { cwd: folder, env, encoding: 'utf8' });
  try {
    writeFileSync(join(folder, 'package.json'), '{ "private": true }');
    if (source === 'git') {
      run(`npm install "git+${pathToFileURL(root).href}"`, process.env);
    } else {
      execSync(`npm pack --silent --pack-destination "${folder}"`, { cwd: root });
      run(`npm install ./${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`);
    }
    run(`npx --no spectrograde train ${table} --target fat --where set=train --recipe gadf-svm --out fat.sgm`);
    assert.equal(run(`npx --no spectrograde predict fat.sgm ${table} --where set=test`).match(/,ok,/g).length, 35);
    for (const [name, program] of Object.entries(programs)) {
      writeFileSync(join(folder, name), program);
      assert.deepEqual(JSON.parse(run(`node ${name}`)), [35, true, [-1, 0, 1]]);
    }
    console.log(`installed from ${source}: the CLI, import and require work`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
