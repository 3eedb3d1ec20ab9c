// The docs' snippets, run as they stand, in a folder of simulated files with the names that they use.
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeSimulatedStudy } from '../dist/demo/simulated.js';
import { checkRecipe } from '../dist/recipes/recipe.js';
import { range } from '../dist/support/lists.js';
import { writeLabels, writeScan } from './support/cubes.mjs';
import { CLI, cli, csv, hasWeights, node, ROOT, scratch, simulatedSpectra } from './support/helpers.mjs';

const path = scratch();
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(/^```(\w*)\n([\s\S]*?)^```/gm)]
    .filter(([, own]) => own === language)
    .map(([, , code]) => code);

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const anchors = () =>
      textOf(target)
        .match(/(?<=^#+ ).*/gm)
        .map((title) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
    return anchor && !anchors().includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the API page lists every command, and every option shown with a command is one of its own', () => {
  const commands = cli(['--help']).stdout.match(/(?<=^ {2})(?!help)[a-z]+/gm);
  expect(commands.filter((command) => !textOf('docs/api.md').includes(`spectrograde ${command}`))).toEqual([]);
  for (const command of commands) {
    const lines = PAGES.flatMap(
      (page) => textOf(page).match(new RegExp(`spectrograde ${command} [^\`#\n]*`, 'g')) ?? [],
    );
    const own = cli([command, '--help']).stdout.match(/--[\w-]+/g);
    expect(
      lines.flatMap((line) => line.match(/--[\w-]+/g) ?? []).filter((option) => !own.includes(option)),
      command,
    ).toEqual([]);
  }
});

test('the recipe shown is a sound one', () => {
  expect(checkRecipe(JSON.parse(blocksOf('docs/recipes.md', 'json')[0]), 'recipe').branches).toHaveLength(1);
});

describe.skipIf(process.platform === 'win32' || !hasWeights)('snippets', () => {
  beforeAll(async () => {
    symlinkSync(join(ROOT, 'examples'), path('examples'));
    symlinkSync(ROOT, path('node_modules/spectrograde'));
    const design = { bands: 40, photo: { width: 96, height: 72 }, subject: 0.4 };
    await writeSimulatedStudy(path(), 'samples', { ...design, animals: 5, seed: 1 });
    await writeSimulatedStudy(path(), 'new', { ...design, animals: 1, seed: 2 });
    copyFileSync(path('new/new-1-a.jpg'), path('chop.jpg'));

    const classAt = (x) => 1 + Math.floor(x / 14);
    for (const [seed, name] of ['scans/frame1', 'new'].entries()) writeScan(path, name, { seed }, classAt);
    for (const file of ['white.hdr', 'white.raw', 'dark.hdr', 'dark.raw'])
      for (const folder of ['', 'scans/']) copyFileSync(path(`new-${file}`), path(folder + file));
    await writeLabels(path('scans/frame1-labels.png'), 40, 36, classAt);
    for (const name of ['frames.csv', 'other-frames.csv']) path(name, blocksOf('docs/cubes.md', 'csv')[0]);

    const { axis, values, amount } = simulatedSpectra({ rows: 30 });
    const rowsOf = (shift) => [
      ['id', 'protein', ...axis],
      ...range(30).map((row) => [`s${row}`, amount[row], ...values[row].map((value) => value + shift)]),
    ];
    for (const [name, shift] of [
      ['lab.csv', 0],
      ['line.csv', 0.1],
    ])
      path(name, csv(rowsOf(shift)));
    cli(['train', path('lab.csv'), '--target', 'protein', '--recipe', 'pls', '--out', path('protein.sgm')]);
  });

  // The page on explanations goes on with the guide's model.
  test.each(['README.md', 'docs/guide.md', 'docs/explain.md', 'docs/cubes.md', 'docs/transfer.md'])(
    'the commands in %s run',
    (page) => {
      const lines = blocksOf(page, 'sh').flatMap((code) => code.match(/(?<=^(npx )?)spectrograde .*/gm) ?? []);
      const script = `spectrograde() { "${process.execPath}" "${CLI}" "$@"; }\n${lines.join('\n')}`;
      const { status, stderr } = spawnSync('sh', ['-e', '-c', script], { cwd: path(), encoding: 'utf8' });
      expect([lines.length > 0, status], stderr).toEqual([true, 0]);
    },
  );

  // Each page is given what it takes for granted; the API page saves the model that later ones load.
  test.each([
    ['README.md', 'const photo = "chop.jpg";'],
    ['docs/api.md', ''],
    [
      'docs/explain.md',
      'import { loadModel } from "spectrograde"; const model = await loadModel("lamb.sgm"), photo = "chop.jpg";',
    ],
    [
      'docs/services.md',
      'import { loadModel, summarize } from "spectrograde"; const photo = "chop.jpg", onProgress = () => {};',
    ],
    ['docs/transfer.md', 'import { loadModel } from "spectrograde"; const model = await loadModel("protein.sgm");'],
  ])('the code in %s runs', (page, given) => {
    const [axis, values] = readFileSync(path('new.csv'), 'utf8')
      .split('\n', 2)
      .map((line) => line.split(',').slice(4).map(Number));
    const spectrum = `const axis = [${axis}], values = [${values}], spectrum = { axis, values };`;
    const code = blocksOf(page, 'js');
    const { status, stderr } = node([path('snippet.mjs', [given, spectrum, ...code].join('\n'))], { cwd: path() });
    expect([code.length > 0, status], stderr).toEqual([true, 0]);
  });
});
