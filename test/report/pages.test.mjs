import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { compare, loadModel, readDataset, train } from '../../dist/index.js';
import { fisherScore } from '../../dist/report/maps.js';
import { withUncertainty } from '../../dist/report/verdict.js';
import { range } from '../../dist/support/lists.js';
import { openPage, startBrowser, wantsBrowser } from '../support/browser.mjs';
import {
  cli,
  csv,
  expectClose,
  expectError,
  hasWeights,
  node,
  PACKAGE_URL,
  ROOT,
  scratch,
  simulatedSpectra,
  spectraRows,
} from '../support/helpers.mjs';

const path = scratch();
const rows = spectraRows(simulatedSpectra({ signal: 0.05 }));
const table = path('plain.csv', csv(rows));

async function trained(source, reading, options) {
  const model = await train(await readDataset(source, reading), { recipe: 'pls', ...options });
  onTestFinished(() => model.close());
  return model;
}

describe.skipIf(!wantsBrowser)('in a browser', () => {
  let browser;
  afterAll(async () => (await browser)?.close());

  /** The page's text, and the names of its plots that have a size and marks. */
  async function view(file) {
    browser ??= startBrowser();
    const { page, trouble } = await openPage(await browser, path(file));
    await page.setViewportSize({ width: 390, height: 800 });
    const overflowsPhone = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
    await page.setViewportSize({ width: 1280, height: 720 });
    const found = await page.evaluate(() => ({
      headline: document.querySelector('h1').textContent,
      text: document.body.textContent,
      plots: [...document.querySelectorAll('svg[aria-label]')]
        .filter((svg) => svg.clientHeight > 50 && svg.querySelector('circle, rect, path[d*=L]'))
        .map((svg) => svg.ariaLabel),
      pictures: [...document.images].filter((image) => image.naturalWidth > 0).length,
      foreign: document.querySelectorAll('script, marquee, [onerror], a, link:not([href^="data:"])').length,
      overflows: document.documentElement.scrollWidth > innerWidth,
    }));
    await page.close();
    expect([trouble, found.foreign, found.overflows, overflowsPhone]).toEqual([[], 0, false, false]);
    expect(found.text).not.toMatch(/NaN|undefined|Infinity/);
    return found;
  }

  const WHY = [
    'Spectra',
    'Importance by band',
    'Importance of the features',
    'Beeswarm',
    'Contributions to one sample',
    'PCA',
    'UMAP',
  ];
  const expectPlots = ({ plots }, names) => expect(plots).toEqual(expect.arrayContaining(names));

  test.each([
    ['label', ['Confusion matrix', 'Recall of each class'], ['Calibration'], /predicts label correctly for \d/],
    ['amount', ['Predicted against measured', 'Residuals'], [], /predicts amount with a typical error of \d/],
  ])('each command writes a page of its plots for the target %s', async (target, results, more, headline) => {
    const [model, reading] = [path(`${target}.sgm`), ['--target', target]];
    const commands = [
      [['train', table, ...reading, '--recipe', 'pls', '--out', model], [...results, ...more, ...WHY], headline],
      [['evaluate', model, table], [...results, ...more, ...WHY], headline],
      [['explain', model, table], WHY, headline],
      [
        ['compare', table, ...reading, '--recipe', 'pls', '--recipe', 'auto'],
        [...results, 'Recipes compared', 'Spectra', 'PCA'],
        /^Of 2 recipes/,
      ],
    ];
    for (const [args, plots, verdict] of commands) {
      expect(cli([...args, '--report', path('page.html')]).status).toBe(0);
      const page = await view('page.html');
      expectPlots(page, plots);
      expect(page.headline).toMatch(verdict);
      expect(page.text).toMatch(
        new RegExp(`How good.*How sure.*Validated how.*To repeat it.*spectrograde ${args[0]} `, 's'),
      );
    }
  });

  test('markup in ids, classes, columns and file names stays text', async () => {
    const markup = (text) => `</text></svg></title><marquee onerror='${text}'>&amp;`;
    const marked = rows.map(([id, label, ...rest], row) => [
      row ? markup(id) : id,
      row ? `<a>${label}` : markup('t'),
      ...rest,
    ]);
    const name = process.platform === 'win32' ? '&amp;.csv' : '<marquee>.csv';
    const source = path(name, csv([...marked, marked[1].with(0, markup('new')).with(5, '<script>')]));
    const reading = { target: markup('t') };
    const clean = path('marked.csv', csv(marked));
    const model = await trained(clean, reading, { report: path('1.html') });
    await model.evaluate(source, { report: path('2.html') });
    await model.explain(source, { report: path('3.html') });
    const recipes = ['pls', { ...model.recipe, name: '</pre><script>' }];
    await compare(await readDataset(clean, reading), { recipes, report: path('4.html') });
    for (const page of range(4)) {
      const { text } = await view(`${page + 1}.html`);
      for (const expected of [
        '<a>high',
        markup('t'),
        "<marquee onerror='s",
        ...(page % 3 ? [name, markup('new')] : []),
      ])
        expect(text).toContain(expected);
    }
  });

  test('reports on 100,000 rows stay small', async () => {
    const short = spectraRows(simulatedSpectra({ rows: 100, bands: 12 }));
    const large = path(
      'large.csv',
      csv([short[0], ...range(100_000).map((row) => short[1 + (row % 100)].with(0, `r${row}`))]),
    );
    const model = await trained(path('short.csv', csv(short)), { target: 'amount' });
    for (const action of ['evaluate', 'explain']) {
      await model[action](large, { report: path('large.html') });
      expect(statSync(path('large.html')).size).toBeLessThan(1e6);
      expect((await view('large.html')).text).toContain('100,000');
    }
  });

  test.skipIf(!hasWeights)(
    'a fused model shows its fields, masks, inputs, elimination and screened samples',
    async () => {
      const design = { animals: 6, bands: 60, photo: { width: 160, height: 120 }, subject: 0.25, seed: 0 };
      const steps = (...list) => list.map((step) => (typeof step === 'string' ? { step } : step));
      const screen = { step: 'screen', scope: 'pooled', quantile: 0.8, minRows: 5 };
      const branches = [
        { input: 'spectrum', steps: steps(screen, { step: 'field', size: 32 }, 'embed', 'standardize', 'svm-rfe') },
        { input: 'photo', steps: steps('segment', 'color-texture', 'standardize') },
      ];
      const options = { recipe: { branches, estimator: { step: 'svm' } }, folds: 3, report: path('fused.html') };
      await trained(await writeSimulatedStudy(path(), 'study', design), { target: 'grade', group: 'animal' }, options);
      const page = await view('fused.html');
      expectPlots(page, [
        ...WHY,
        'Shares of the inputs',
        'Importance of photo features',
        'Feature elimination',
        'Screened spectra',
      ]);
      expect([page.pictures, page.text]).toEqual([12, expect.stringMatching(/too unlike the rest.*study-\d/)]);
    },
  );

  test.skipIf(!hasWeights)('one photo through a network gets its heat map', async () => {
    const design = { animals: 4, bands: 10, photo: { width: 160, height: 120 }, subject: 0.25, seed: 0 };
    const steps = ['segment', 'frame', 'embed'].map((step) => ({ step }));
    const options = { recipe: { branches: [{ input: 'photo', steps }], estimator: { step: 'lda' } }, validate: false };
    const model = await trained(
      await writeSimulatedStudy(path(), 'few', design),
      { target: 'grade', group: 'none' },
      options,
    );
    await model.explain({ photo: path('few/few-1-a.jpg') }, { report: path('heat.html') });
    const page = await view('heat.html');
    expectPlots(page, ['Heat map']);
    expect(page.headline).toMatch(/has not been validated/);
  });
});

test('a model no better than guessing says so at the top', async () => {
  const noise = path('noise.csv', csv(spectraRows(simulatedSpectra({ signal: 0 }))));
  await trained(noise, { target: 'label' }, { report: path('noise.html') });
  expect(readFileSync(path('noise.html'), 'utf8')).toMatch(/do not show that the model is better.*<\/header>/s);
});

test('a report changes nothing in the model', async () => {
  const bytes = async (options) => (await trained(table, { target: 'label' }, options)).toBytes();
  expect((await bytes({ report: path('same.html') })).equals(await bytes())).toBe(true);
});

test.skipIf(!hasWeights)('a model with no background gets a report without explanations', async () => {
  const model = await loadModel(join(ROOT, 'test/fixtures/format-1/grades.sgm'), { threads: 1 });
  onTestFinished(() => model.close());
  await model.evaluate(join(ROOT, 'test/fixtures/format-1/simulated.csv'), { report: path('released.html') });
  const page = readFileSync(path('released.html'), 'utf8');
  expect([page.includes('Confusion matrix'), page.includes('Shapley')]).toEqual([true, false]);
});

test('a report that cannot be written is refused before the work', async () => {
  const data = await readDataset(table, { target: 'label' });
  const onProgress = () => expect.unreachable();
  await expectError(() => train(data, { report: table, onProgress }), 'INVALID_OPTION', /report.*\.html/);
  const missing = join(path(), 'no-folder', 'a.html');
  await expectError(() => train(data, { report: missing, onProgress }), 'WRITE_FAILED', /folder does not exist/);
  const both = path('both.html');
  expect(cli(['train', table, '--target', 'label', '--out', both, '--report', both]).status).toBe(2);
  expect(existsSync(both)).toBe(false);
});

test('training and scoring load neither explanations nor plots', () => {
  const script = path(
    'score.mjs',
    `const { readDataset, train } = await import('${PACKAGE_URL}');
    const data = await readDataset(${JSON.stringify(table)}, { target: 'label' });
    await (await train(data, { recipe: 'pls', threads: 1 })).evaluate(data);`,
  );
  const { stderr, status } = node([script], { env: { NODE_DEBUG: 'esm' }, maxBuffer: 1 << 28 });
  const loaded = new Set(stderr.match(/dist\/[\w-]+\/[\w-]+\.js|observablehq|linkedom/g));
  expect([status, loaded.has('dist/runtime/tasks.js')]).toEqual([0, true]);
  expect([...loaded].filter((file) => /explain|game|report|observable|linkedom/.test(file))).toEqual([
    'dist/report/option.js',
  ]);
});

test("an evaluation's interval is Wilson's", () => {
  const results = { truth: range(20).map((row) => row % 2) };
  const { interval } = withUncertainty({ task: 'classify' }, { n: 20, accuracy: 0.95 }, results);
  // scipy.stats.binomtest(19, 20).proportion_ci(method='wilson')
  expectClose(interval, [0.76387, 0.99112], 1e-4);
});

test('the Fisher score is the scatter between groups over the scatter within them', () => {
  // Means (1, 0) and (5, 2) lie a squared distance of 5 from the centre, and each point 1 from its mean.
  expect(
    fisherScore(
      [
        [0, 0],
        [2, 0],
        [5, 1],
        [5, 3],
      ],
      [
        [0, 1],
        [2, 3],
      ],
    ),
  ).toBeCloseTo(5, 12);
});
