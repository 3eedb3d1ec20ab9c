// What a reader would take from a page.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { parseHTML } from 'linkedom';
import { expect, onTestFinished, test } from 'vitest';
import { compare, readDataset, train } from '../../dist/index.js';
import { html } from '../../dist/report/html.js';
import { withoutFolders } from '../../dist/report/paths.js';
import { performanceSection } from '../../dist/report/performance.js';
import { heatMapFigures } from '../../dist/report/pictures.js';
import { findingOf } from '../../dist/report/shapley.js';
import { range, sum } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';
import { classMetrics } from '../../dist/training/metrics.js';
import { writeLabels, writeScan } from '../support/cubes.mjs';
import { cli, csv, hasWeights, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const report = path('page.html');
const rows = spectraRows(simulatedSpectra());
const table = path('plain.csv', csv(rows));

async function trained(source, reading, options) {
  const model = await train(await readDataset(source, reading), { recipe: 'pls', report, ...options });
  onTestFinished(() => model.close());
  return model;
}

function read(markup = readFileSync(report, 'utf8')) {
  const { document } = parseHTML(markup);
  const all = (selector) => [...document.querySelectorAll(selector)];
  return { all, texts: (selector) => all(selector).map((node) => node.textContent), text: markup };
}

const marks = (plot, mark, shape) => `svg[aria-label="${plot}"] g[aria-label="${mark}"] ${shape}`;

test('an evaluation says when its samples are outliers', async () => {
  const model = await trained(table, { target: 'amount' }, { report: undefined });
  const rippled = rows.map((row, line) => row.map((cell, at) => (line > 0 && at > 10 ? cell + 0.1 * (at % 2) : cell)));
  await model.evaluate(path('rippled.csv', csv(rippled)), { report });
  expect(read().text).toContain('100.0% of these samples are unlike the training ones');
});

/** `pH` rises with the class, and the other columns are noise. */
function sensorModel(classes) {
  const random = seeded(1);
  const body = range(48).map((row) => {
    const place = row % classes.length;
    return [classes[place], place + 0.05 * normal(random), normal(random), ['angus', 'wagyu'][Number(random() < 0.5)]];
  });
  const source = path('sensor.csv', csv([['y', 'pH', 'noise', 'breed'], ...body]));
  const branches = [{ input: 'sensor', steps: [{ step: 'one-hot' }, { step: 'standardize' }] }];
  const recipe = { branches, estimator: { step: 'lda' } };
  return trained(source, { target: 'y', features: 'pH,noise,breed', group: 'none' }, { recipe });
}

/** Of a beeswarm's top row: whether each dot is right of zero, and whether it is coloured as high. */
function topRow(swarm, count) {
  const zero = Number(swarm.querySelector('g[aria-label="rule"] line').getAttribute('x1'));
  return [...swarm.querySelectorAll('circle')].slice(0, count).map((dot) => {
    const [red, , blue] = dot.getAttribute('fill').match(/\d+/g).map(Number);
    return { isRight: Number(dot.getAttribute('cx')) > zero, isHigh: red > blue };
  });
}

test('with two classes the beeswarm runs from one to the other', async () => {
  await sensorModel(['fresh', 'stale']);
  const { all, text } = read();
  const [swarm] = all('svg[aria-label="Beeswarm"]');
  const dots = topRow(swarm, 48);
  expect(swarm.textContent).toMatch(/← towards fresh.*towards stale →/);
  expect(dots.filter(({ isRight }) => isRight)).toHaveLength(24);
  expect(dots.filter(({ isHigh, isRight }) => isHigh && !isRight)).toEqual([]);
  // The text column is neither low nor high, and there are no bands to speak of.
  expect([swarm.querySelectorAll('circle:not([fill])').length, text.includes("A band's")]).toEqual([48, false]);
});

test('with more classes each has a beeswarm, in which its own values push to the right', async () => {
  await sensorModel(['a', 'b', 'c']);
  const panels = read().all('figure figure');
  expect(panels.map((panel) => panel.firstChild.textContent)).toEqual(['Predicted a', 'Predicted b', 'Predicted c']);
  expect(topRow(panels[0], 16)).toEqual(Array(16).fill({ isRight: true, isHigh: false }));
  expect(topRow(panels[2], 16)).toEqual(Array(16).fill({ isRight: true, isHigh: true }));
});

test('neither a band nor a line crosses a range that was left out', async () => {
  const model = await trained(table, { target: 'amount', range: '900:980,1030:1095' });
  const lines = read().all(marks('Spectra', 'line', 'path'));
  const { bands } = await model.explain(table, { bands: 6 });
  expect([lines.length, bands.length]).toEqual([3 * 2, 6]);
  expect(bands.filter(({ from, to }) => from < 1030 && to > 980)).toEqual([]);
  expect(sum(bands.map(({ from, to }) => to - from))).toBe(80 + 65);
});

test('noise is not headlined, nor a right answer suspected, nor rounding printed', async () => {
  await sensorModel(['fresh', 'stale']);
  const { texts, text } = read();
  expect(texts('.finding')).toEqual(['What mattered most: sensor.pH.']);
  expect([text.includes('Check these first'), text.includes('From the base of 0 (')]).toEqual([false, true]);
});

test('a band within its error is not named', () => {
  const finding = (...errors) => {
    const bands = errors.map((error, band) => ({ name: `${band}-${band + 1}`, importance: 1, error }));
    return findingOf({ families: bands, bands, inputs: {} });
  };
  expect(finding(0.1, 0.6, 0.4)).toBe('bands 0-1 and 2-3.');
  expect(finding(0.6)).toMatch(/^no feature/);
});

test('slight bands are not shaded', async () => {
  const random = seeded(2);
  const body = range(60).map((row) => [row, ...range(8).map((band) => (band === 3 ? row : 0) + 0.1 * normal(random))]);
  const source = path('one-band.csv', csv([['y', ...range(8).map((band) => 900 + 10 * band)], ...body]));
  const recipe = { branches: [{ input: 'spectrum', steps: [] }], estimator: { step: 'pls', components: 1 } };
  await trained(source, { target: 'y', group: 'none' }, { recipe });
  const { texts } = read();
  expect([texts('.finding'), texts(marks('Spectra', 'text', 'text'))]).toEqual([
    ['What mattered most: band 930.'],
    ['1'],
  ]);
});

test.skipIf(!hasWeights)('bands through a field have whiskers, and on few samples a caution', async () => {
  const steps = [{ step: 'field', size: 32 }, { step: 'embed' }, { step: 'standardize' }];
  const recipe = { branches: [{ input: 'spectrum', steps }], estimator: { step: 'lda' } };
  const model = await trained(table, { target: 'label' }, { recipe, validate: false, report: undefined });
  const spectra = rows.slice(1, 3).map((row) => ({ spectrum: row.slice(3) }));
  const { bands, samples } = await model.explain(spectra, { bands: 5, permutations: 6, report });
  const { all, texts } = read();
  expect(bands[0].error).toBeCloseTo(Math.hypot(...samples.map(({ errors }) => errors[bands[0].name])) / 2, 12);
  expect(all(marks('Importance of the features', 'rule', 'line'))).toHaveLength(5);
  expect(all(marks('Importance by band', 'rule', 'line'))).toHaveLength(5 + 1);
  expect(texts('.caution')).toEqual([expect.stringMatching(/through a field image, and on only 2 samples/)]);
});

test("a page holds none of the user's folders, and still tells ids apart", async () => {
  await (await trained(table, { target: 'label' })).save(path('Jo Doe/m.sgm'));
  const named = rows.slice(0, 4).map((row, at) => (at ? row.with(0, path(`Jo Doe/day ${at}/top/a.jpg`)) : row));
  const source = path('Jo Doe/tables/bad.csv', csv([...named, rows[4].with(5, 'abc')]));
  const args = ['explain', path('Jo Doe/m.sgm'), source, '--report', report];
  expect(cli(args, { cwd: path('Jo Doe') }).status).toBe(3);
  const { text, texts } = read();
  expect([text.includes(path()), text.includes('Jo Doe')]).toEqual([false, false]);
  expect(texts('.id')).toEqual([1, 2, 3].map((day) => join(`day ${day}`, 'top', 'a.jpg')));
  expect(text).toContain(`>${join('tables', 'bad.csv')} line 5`);
});

test.each([
  ['/srv/jo/day 1/top/a.jpg, /srv/jo/day 2/top/a.jpg', `…${sep}day 1/top/a.jpg, …${sep}day 2/top/a.jpg`],
  ['train /srv/jo/x/a.csv --out out/m.sgm', `train …${sep}x/a.csv --out out/m.sgm`],
  ['D:\\Jo Doe\\OneDrive - Lab\\meat\\a.csv line 2: g/l', `…${sep}meat\\a.csv line 2: g/l`],
  [join(homedir(), 'a.csv'), `~${sep}a.csv`],
  ['Chicken/D/1, lean / fat / bone', 'Chicken/D/1, lean / fat / bone'],
])('%s is shown as %s', (given, shown) => {
  expect(withoutFolders(html`<p>${given}</p>`).markup).toBe(`<p>${shown}</p>`);
});

test('heat maps share a scale, and keep the ends of their ids', () => {
  const samples = [0.1, 0.4].map((value) => ({
    id: `${'folder/'.repeat(20)}${value}.jpg`,
    prediction: 'fresh',
    heatMaps: [{ input: 'photo', patches: [[value]] }],
  }));
  const strip = { input: 'photo', kind: 'images', urls: ['data:,', 'data:,'] };
  const { all, texts } = read(html`<main>${heatMapFigures([strip], samples)}</main>`.markup);
  const [faint, strong] = all('rect').map((cell) => Number(cell.getAttribute('fill-opacity')));
  expect(faint / strong).toBeCloseTo(0.25, 6);
  expect(texts('.id')).toEqual(samples.map(({ id }) => id));
});

test('specimens are named as evaluate names them, and explain says that it takes scans', async () => {
  const scans = rows.map((row, at) => [
    ...row.slice(0, 2),
    at ? at % 15 : 'cut',
    at ? at % 15 : 'fat',
    ...row.slice(3),
  ]);
  const source = path('scans.csv', csv(scans));
  const reading = { target: 'fat', specimen: 'label,cut' };
  const model = await trained(source, reading);
  const worst = () =>
    read()
      .texts('td.text:first-child')
      .filter((id) => /^(high|low|mid)\/\d+$/.test(id));
  expect(worst()).toHaveLength(12);
  await compare(await readDataset(source, reading), { recipes: ['pls', model.recipe], report });
  expect(worst()).toHaveLength(12);
  await model.save(path('scans.sgm'));
  expect(cli(['explain', path('scans.sgm'), source]).stderr).toContain('Scans are explained one by one');
  expect((await model.explain(source, { specimen: 'none' })).notes).toEqual([]);
});

test.each([
  [1, /^Too few/],
  [9, /^Too few/],
  [10, /^[\d.]+ to [\d.]+$/],
])('on %d results, how sure reads %s', async (count, answer) => {
  const model = await trained(table, { target: 'amount' }, { report: undefined });
  await model.evaluate(path('few.csv', csv(rows.slice(0, 1 + count))), { report });
  expect(read().texts('.verdict strong')[1]).toMatch(answer);
});

test('of many classes, the worst is shown though it is the smallest', () => {
  const truth = [...range(58).map((row) => row % 29), 29];
  const results = { truth, predicted: truth.with(58, 0), confidence: [] };
  const metrics = classMetrics(truth, results.predicted, range(30).map(String));
  const { texts } = read(performanceSection('Results', { metrics, results, noun: 'sample' }).markup);
  expect(texts(marks('Recall of each class', 'text', 'text'))).toContain('0.0% of 1');
});

test('pages on cubes speak of pixels, and say what stands for a cube', async () => {
  const classAt = (x) => (x < 15 ? 1 : 2);
  const { cube, white, dark } = writeScan(path, 'scan&amp;', {}, (x) => classAt(x));
  await writeLabels(path('labels.png'), 40, 36, classAt);
  const source = path('cubes.csv', `cube,white,dark,kind\n"${cube}","${white}","${dark}",labels.png\n`);
  const steps = [{ step: 'superpixels', texture: true }, { step: 'forest-rfe' }, { step: 'standardize' }];
  const recipe = { branches: [{ input: 'spectrum', steps }], estimator: { step: 'svm' } };
  const model = await trained(source, { target: 'kind' }, { recipe, pixels: 200, folds: 2 });
  expect(read().texts('h1, h2, .caution').join()).toMatch(
    /of pixels that.*texture held.*Single pixels.*Maps of the pixels/,
  );
  expect(read().texts('.id')[0]).toContain('scan&amp;.hdr (');
  await model.evaluate(source, { report });
  const sizes = read().texts(marks('Recall of each class', 'text', 'text'));
  expect(sizes.map((text) => text.split(' of ')[1])).toEqual([String(15 * 36), String(25 * 36)]);
  const { notes } = await model.explain(source, { report });
  expect(notes).toEqual([expect.stringMatching(/mean spectrum, with texture held.*may differ/)]);
  expect(read().texts('.caution')).toContain(notes[0]);
});
