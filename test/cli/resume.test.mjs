import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { writeSimulatedStudy } from '../../dist/demo/simulated.js';
import { loadModel, readDataset, summarize, train } from '../../dist/index.js';
import { predictionsOf } from '../../dist/model/results.js';
import { Journal } from '../../dist/runtime/journal.js';
import { Workers } from '../../dist/runtime/workers.js';
import { range, sum } from '../../dist/support/lists.js';
import { CLI, cli, collect, csv, scratch, simulatedSpectra, spectraRows } from '../support/helpers.mjs';

const path = scratch();
const [header, ...rows] = spectraRows(simulatedSpectra());
const [model, otherModel, photoModel] = ['m', 'other', 'photo'].map((name) => path(`${name}.sgm`));

/** With repeated ids, quoted newlines, specimens spread over the table and bad rows. */
function tableOf(name, count) {
  const line = (row) => {
    const cells = rows[row % 45].with(0, row % 7 ? `s${row % 1000}` : '"two\nlines, ""quoted"""');
    return [...(row % 501 === 3 ? cells.with(9, 'x') : cells), `lot${row % 45}`];
  };
  return path(name, csv([[...header, 'lot'], ...range(count).map(line)]));
}
const table = tableOf('long.csv', 40_000);

beforeAll(async () => {
  const design = { animals: 6, bands: 20, photo: { width: 120, height: 90 }, subject: 0.3, seed: 1 };
  const [spectra, study] = [path('train.csv', csv([header, ...rows])), await writeSimulatedStudy(path(), 'p', design)];
  for (const [file, data, target, recipe] of [
    [model, spectra, 'label', 'pls'],
    [otherModel, spectra, 'amount', 'pls'],
    [photoModel, study, 'grade', 'photo-svm'],
  ]) {
    const trained = await train(await readDataset(data, { target }), { recipe, validate: false });
    await trained.save(file);
    await trained.close();
  }
  const photos = readdirSync(path('p')).map((name) => readFileSync(path(`p/${name}`)));
  for (const row of range(200)) path(`photos/${1000 + row}.jpg`, photos[row % 18].subarray(0, row === 2 ? 700 : 1e9));
});

/** Stops a run once its journal holds some answers. */
async function stopped(args, out, signal, bytes = 20_000) {
  const child = spawn(process.execPath, [CLI, 'predict', ...args, '--out', out, '--threads', '1']);
  const [ended, stderr] = [once(child, 'exit'), text(child.stderr)];
  const hasAnswers = () => statSync(`${out}.resume`, { throwIfNoEntry: false })?.size > bytes;
  await vi.waitUntil(hasAnswers, { interval: 1, timeout: 60_000 });
  child.kill(signal);
  return { ended: await ended, stderr: await stderr };
}

const predict = (args, out, ...more) => cli(['predict', ...args, '--out', out, '--json', ...more]);

describe.skipIf(process.platform === 'win32')('--resume', () => {
  test.each([
    ['csv', 'SIGINT', [model, table]],
    ['jsonl', 'SIGKILL', [model, table]],
    ['json', 'SIGKILL', [model, table, '--specimen', 'lot']],
    ['csv', 'SIGKILL', [photoModel, path('photos')], 1500],
  ])('writes the same .%s file after %s (%#)', async (format, signal, args, bytes) => {
    const folder = `${format}-${signal}`;
    const [whole, out] = [path(`whole.${format}`), path(`${folder}/out.${format}`, 'an earlier file')];
    const uninterrupted = predict(args, whole);
    const { ended, stderr } = await stopped(args, out, signal, bytes);
    expect(readFileSync(out, 'utf8')).toBe('an earlier file');
    if (signal === 'SIGINT')
      expect([ended, stderr, readdirSync(dirname(out))]).toEqual([
        [130, null],
        expect.stringMatching(/--resume to finish/),
        ['out.csv', 'out.csv.resume'],
      ]);
    const { status, stdout } = predict(args, out, '--resume', '--device', 'cpu');
    const { resumed, ...counts } = JSON.parse(stdout);
    expect([status, { ...counts, resumed: 0, out: whole }]).toEqual([3, JSON.parse(uninterrupted.stdout)]);
    expect(resumed).toBeGreaterThan(0);
    expect(readFileSync(out).equals(readFileSync(whole))).toBe(true);
    expect(readdirSync(dirname(out))).toEqual([`out.${format}`]);
  });

  test('refuses another model, input or option, and keeps what it has', async () => {
    const [own, out] = [tableOf('own.csv', 40_000), path('refused/out.csv')];
    await stopped([model, own], out, 'SIGTERM');
    const kept = readFileSync(`${out}.resume`);
    const refuses = (args, message) =>
      expect(predict(args, out, '--resume')).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    refuses([otherModel, own], /the model is not as it was/);
    refuses([model, table], /the list of inputs/);
    refuses([model, own, '--where', 'label=low'], /the option --where/);
    appendFileSync(own, csv([[...rows[0], 'lot0']]));
    refuses([model, own], /the file .*own\.csv/);
    expect([readdirSync(dirname(out)), readFileSync(`${out}.resume`)]).toEqual([['out.csv.resume'], kept]);
    expect(predict([model, own], out).stderr).toMatch(/starting again/);
    expect(readdirSync(dirname(out))).toEqual(['out.csv']);
  });

  test('refuses a folder in which a photo that was scored has changed', async () => {
    const [args, out] = [[photoModel, path('photos')], path('changed/out.csv')];
    await stopped(args, out, 'SIGINT', 1500);
    utimesSync(path('photos/1001.jpg'), 1, 1);
    expect(predict(args, out, '--resume')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/the input at or after .*1000\.jpg is not as it was/),
    });
    expect(readdirSync(dirname(out))).toEqual(['out.csv.resume']);
  });
});

test('a journal cut or damaged at any byte gives the same results, and only the lost batches are scored', async () => {
  const [open, file] = [await loadModel(photoModel, { threads: 1 }), path('cut.resume')];
  const photos = range(6).map((row) => path(`photos/${1010 + row}.jpg`));
  const tasks = vi.spyOn(Workers.prototype, 'run');
  const run = async () => {
    const journal = new Journal(file, { job: 1 });
    journal.resume();
    tasks.mockClear();
    const results = await collect(open.predictResumably(photos, {}, journal)).then((all) => all.map(predictionsOf));
    journal.close();
    return { results, scored: sum(tasks.mock.calls.map(([, { frames }]) => frames.get('photo').rows)) };
  };
  const { results } = await run();
  const whole = readFileSync(file);
  // The answers are known, so the workers need not find them again for every byte.
  const answers = await Promise.all(tasks.mock.results.map(({ value }) => value));
  tasks.mockImplementation(async (_, { frames }) => answers[frames.get('photo').rows === 4 ? 0 : 1]);
  const counts = [];
  for (const at of range(whole.length + 1)) {
    for (const bytes of [whole.subarray(0, at), whole.map((byte, place) => (place === at ? ~byte : byte))]) {
      writeFileSync(file, bytes);
      const again = await run();
      expect([again.results, (await run()).scored]).toEqual([results, 0]);
      counts.push(again.scored);
    }
  }
  expect(counts.filter((count, at) => count !== counts[at - 1])).toEqual([6, 2, 0]);
  tasks.mockRestore();
  await open.close();
});

test('a run ends with its rate and the count of each status', async () => {
  const [small, out] = [tableOf('small.csv', 600), path('summary.json')];
  const { status, stdout, stderr } = predict([model, small], out, '--resume');
  const summary = summarize(JSON.parse(readFileSync(out, 'utf8')));
  expect([status, JSON.parse(stdout)]).toEqual([3, { ...summary, rows: 600, error: 2, errors: 2, resumed: 0, out }]);
  expect(stderr).toMatch(/starts at the first row.*scored 598 of 600 rows at [\d.]+ a second; 2 could not/s);
  expect(stderr).toMatch(new RegExp(`\n${summary.ok} ok .*${summary.uncertain} uncertain.*, 2 error \\(0.3%\\)\n$`));
  expect(cli(['predict', model, small, '--resume'])).toMatchObject({ status: 2, stdout: '' });
});
