// The faster forms of ResNet18 against its plain graph, which is proved against timm.
import { describe, expect, test } from 'vitest';
import { builtIn } from '../../dist/backbones/built-in.js';
import { backbone } from '../../dist/backbones/catalogue.js';
import { createDataset, loadModel, train } from '../../dist/index.js';
import { range } from '../../dist/support/lists.js';
import { expectClose, expectError, hasWeights, patterned, simulatedSpectra } from '../support/helpers.mjs';

const entry = backbone('resnet18');
const imageOf = (size, planes, salt = 1) => ({
  size,
  data: Float32Array.from(
    patterned(planes * size ** 2, salt),
    (noise, at) => 0.5 + 0.3 * Math.sin((at % size) / (3 + 4 * salt)) * Math.cos(at / size / 11) + 0.05 * noise,
  ),
});
const distance = (a, b) => Math.hypot(...a.map((value, place) => value - b[place]));
const recipeOf = (embed) => ({
  branches: [
    {
      input: 'spectrum',
      steps: [
        { step: 'field', size: 64 },
        { step: 'embed', ...embed },
      ],
    },
  ],
  estimator: { step: 'knn', k: 1 },
});

describe.skipIf(!hasWeights)('ResNet18', () => {
  test.each([
    [224, 1],
    [224, 3],
    [101, 1],
    [50, 3],
    [7, 1],
    [331, 3],
  ])('in the addon is the same at %i px and %i planes', async (size, planes) => {
    const image = imageOf(size, planes);
    expectClose(await builtIn(entry).embed(image), await builtIn(entry, 'plain').embed(image), 2e-5);
  });

  test.each([1, 3])('in int8 gives each image of %i planes the features nearest to its own', async (planes) => {
    const images = range(5).map((salt) => imageOf(96, planes, salt));
    const each = async ({ embed }) => [await embed(images[0]), ...(await Promise.all(images.slice(1).map(embed)))];
    const int8 = (await each(builtIn(entry, 'ranges'))).reduce((a, b) => a.map((value, at) => Math.max(value, b[at])));
    const [rounded, exact] = [await each(builtIn(entry, { int8 })), await each(builtIn(entry, 'plain'))];
    for (const [row, own] of rounded.entries()) {
      const others = exact.filter((_, other) => other !== row).map((other) => distance(own, other));
      expect(distance(own, exact[row])).toBeLessThan(Math.min(...others) / 2);
    }
  });

  test('int8 is kept where it loses nothing, and its ranges are saved', async () => {
    const axis = range(60).map((band) => 900 + band);
    const values = range(20).map((row) =>
      patterned(60, row).map((noise, band) => Math.sin(band / (3 + 9 * (row % 2))) + 0.1 * noise),
    );
    const data = createDataset({
      inputs: { spectrum: { axis, values } },
      target: range(20).map((row) => 'ab'[row % 2]),
      group: 'none',
    });
    const model = await train(data, { recipe: recipeOf(), int8: true });
    expect(model.notes.join()).toContain('int8 was kept: it validates with accuracy 100.0%');
    expect(model.recipe.branches[0].steps[1].precision).toBe('int8');
    expect(model.open.content.nodes.at(-1).state.ranges).toBeInstanceOf(Float32Array);
    expect((await (await loadModel(model.toBytes())).evaluate(data)).accuracy).toBe(1);
  });

  test('int8 is not kept where it drowns the signal', async () => {
    const amounts = range(30).map((row) => row / 30);
    const [{ axis }, shape] = [simulatedSpectra({ bands: 60 }), range(60).map((band) => Math.sin(band / 7))];
    const values = amounts.map((amount) => shape.map((value, band) => value + 1e-3 * amount * Math.cos(band / 3)));
    const data = createDataset({ inputs: { spectrum: { axis, values } }, target: amounts, group: 'none' });
    const model = await train(data, { recipe: recipeOf(), int8: true });
    expect(model.notes.join()).toContain('int8 was not kept');
    expect(model.open.content.nodes.at(-1).state.ranges).toBeUndefined();
  });
});

test('int8 is refused without a ResNet', async () => {
  const { axis, values, amount } = simulatedSpectra();
  const data = createDataset({ inputs: { spectrum: { axis, values } }, target: amount });
  await expectError(() => train(data, { recipe: 'pls', int8: true }), 'INVALID_OPTION', /neither resnet18/);
  await expectError(
    () => train(data, { recipe: recipeOf({ backbone: 'vgg16', precision: 'int8' }) }),
    'INVALID_RECIPE',
    /only the ResNets/,
  );
});
