// From a dataset with a row for each cube to one with a row for each of a sample of their pixels.
import { describeStates } from '../data/cube/cube.js';
import { type CubeSource, PIXEL_STATES } from '../data/cube/source.js';
import { Dataset } from '../data/dataset.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { type Column, cubesOf, takeSamples } from '../data/samples.js';
import { stackRows } from '../kernels/matrix.js';
import type { Workers } from '../runtime/workers.js';
import { fail, faultAt, faultOf, raise } from '../support/errors.js';
import { numbered, sum } from '../support/lists.js';
import { type OnProgress, startStage } from '../support/progress.js';
import { counted, listed } from '../support/text.js';
import { type CubeGroups, pixelGroups } from './pixel-groups.js';
import type { PixelSample } from './pixel-sample.js';

/** If more of the painted pixels than this look like backdrop, they are a dark or pale class. */
const MOST_PAINTED_BACKDROP = 0.02;
const BACKGROUND = PIXEL_STATES.indexOf('background');

export interface PixelOptions {
  pixels: number;
  seed: number;
  onProgress?: OnProgress;
}

async function sampleAll(
  data: Dataset,
  sources: CubeSource[],
  spec: SpectrumSpec,
  workers: Workers,
  options: PixelOptions,
): Promise<PixelSample[]> {
  const advance = startStage(options.onProgress, 'sampling pixels', sources.length);
  const task = { spec, quota: options.pixels / sources.length, classes: data.roles.labels };
  return Promise.all(
    sources.map((source, row) =>
      workers
        .run('samplePixels', { ...task, source, seed: options.seed + row })
        .catch((error) => raise(faultAt(data.samples.placeOf(row), faultOf(error))))
        .finally(advance),
    ),
  );
}

/** A tool that shrinks a PNG reorders its palette, and would swap the classes of one image against another's. */
function checkPalettes(found: PixelSample[], sources: CubeSource[]): void {
  const seen = new Map<string, { color: string; path?: string }>();
  for (const [cube, { classes }] of found.entries())
    for (const { name, color } of classes) {
      if (!color) continue;
      const first = seen.get(name) ?? { color, path: sources[cube].labels };
      seen.set(name, first);
      if (first.color !== color)
        fail(
          'BAD_TARGET',
          `class ${name} is ${first.color} in the palette of ${first.path}, and ${color} in that of ${sources[cube].labels}; save them with one palette, or in RGB`,
        );
    }
}

/** `groups` are those of the cubes, unless they are painted. */
export async function pixelDataset(
  data: Dataset,
  groups: CubeGroups | undefined,
  workers: Workers,
  options: PixelOptions,
  notes: Set<string>,
): Promise<Dataset> {
  const input =
    cubesOf(data.samples) ??
    fail('MISSING_INPUT', 'superpixels need cubes; give a table with a column "cube" of ENVI headers');
  const isPainted = data.target === undefined;
  let { spec, sources } = input;
  let found = await sampleAll(data, sources, spec, workers, options);
  const tally = (): number[] => PIXEL_STATES.map((_, state) => sum(found.map(({ counts }) => counts[state])));
  if (isPainted && spec.background === 'auto' && tally()[BACKGROUND] > MOST_PAINTED_BACKDROP * sum(tally())) {
    notes.add('some painted pixels look like backdrop, so no background is masked');
    [spec, sources] = [{ ...spec, background: 'none' }, sources.map((source) => ({ ...source, background: 'none' }))];
    found = await sampleAll(data, sources, spec, workers, options);
  }
  checkPalettes(found, sources);
  const cubes = found.flatMap(({ pixels }, cube) => pixels.map(() => cube));
  if (cubes.length === 0)
    fail('TOO_FEW_ROWS', `no pixel is both labelled and unmasked in ${sources[0].labels ?? sources[0].path}`);
  const pixels = found.flatMap((sample) => sample.pixels);
  const where = pixels.map(
    (pixel, row) => `(${pixel % found[cubes[row]].width}, ${Math.floor(pixel / found[cubes[row]].width)})`,
  );
  const own = takeSamples({ ...data.samples, inputs: [] }, cubes);
  const placeOf = (row: number): string => `${own.placeOf(row)}, pixel ${where[row]}`;
  const name = data.roles.target as string;
  const given = own.columns.find((column) => column.name === name) as Column;
  const texts = isPainted ? found.flatMap(({ labels }) => labels ?? []) : given.texts;
  const target = isPainted ? { ...given, texts, numbers: texts.map(Number) } : given;

  const perPixel = { ...spec, perPixel: true };
  const table = stackRows(found.map(({ spectra }) => inputTable(perPixel, spectra)));
  const frame = {
    ...table,
    pixels: perPixel,
    origins: pixels.map((pixel, row) => ({ cube: sources[cubes[row]], pixel })),
  };
  const { task = 'classify', ordered, classes } = data.target ?? {};
  const result = new Dataset(
    {
      ...own,
      ids: own.ids.map((id, row) => `${id} ${where[row]}`),
      placeOf,
      inputs: [{ spec: perPixel, frame }],
      columns: [target],
    },
    { target: name },
    { task, classes: ordered ? classes : undefined },
  );
  const { byCube, ...grouped } = pixelGroups(data, groups, { sources, found, cubes, texts });
  const lost = new Set(found.flatMap(({ classes }) => classes.map(({ name }) => name)));
  for (const text of texts) lost.delete(text);
  if (lost.size > 0) notes.add(`never predicted, since all their pixels are masked or flat: ${listed([...lost])}`);
  const specimens = byCube && !isPainted ? numbered(cubes.map((cube) => data.specimens?.[cube] ?? cube)) : undefined;
  const labelled = isPainted ? ` of the ${sum(found.map(({ labelled }) => labelled))} labelled` : '';
  notes.add(`pixels: ${cubes.length}${labelled}, from ${counted(sources.length, 'cube')} (${describeStates(tally())})`);
  if (isPainted) notes.add(result.notes.find((note) => note.startsWith('target')) as string);
  if (data.inputs.length > 1) notes.add('a model of pixels uses the cubes alone, and none of the other inputs');
  const conditions = data.conditions && cubes.map((cube) => data.conditions?.[cube] as number);
  return Object.assign(result, grouped, { specimens, conditions, roles: data.roles, notes: data.notes });
}
