import { describe, expect, test } from 'vitest';
import { halve, photoFeatureNames, photoFeatures, segment } from '../../dist/kernels/index.js';
import { range } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { expectClose, expectError, fixture } from '../support/helpers.mjs';

const oracle = fixture('photos');
const { width, height } = oracle;
const bytes = (name) => Buffer.from(oracle[name], 'base64');
const names = photoFeatureNames();

function draw(size, colorAt) {
  const random = seeded(1);
  const pixels = range(size * size).flatMap((at) =>
    colorAt((at % size) / size, Math.floor(at / size) / size).map((value) => value + 4 * random()),
  );
  return { rgb: Uint8Array.from(pixels), width: size, height: size };
}

function maskOf({ region }, size) {
  const inRegion = (x, y) =>
    x >= 0 && y >= 0 && x < region.width && y < region.height && region.mask[y * region.width + x];
  return range(size.width * size.height).map((at) =>
    Number(inRegion((at % size.width) - region.left, Math.floor(at / size.width) - region.top)),
  );
}

describe('photoFeatures', () => {
  const masked = { rgb: bytes('rgb'), width, height, mask: bytes('oval') };

  test.each([
    ['masked', masked],
    ['whole', { ...masked, mask: undefined }],
  ])('%s equals scikit-image and SciPy', (which, photo) => {
    expect([...names].sort()).toEqual(Object.keys(oracle[which]).sort());
    expectClose(
      photoFeatures(photo),
      names.map((name) => oracle[which][name]),
      1e-4,
    );
  });

  test('each feature alone has the value that it has among all', () => {
    expect(names.map((name) => photoFeatures(masked, [name])[0])).toEqual([...photoFeatures(masked)]);
  });

  test("the mask's edge is not texture", () => {
    const rgb = masked.rgb.map((_, at) => 200 * masked.mask[Math.floor(at / 3)]);
    expectClose(
      photoFeatures({ ...masked, rgb }, [
        'gabor.f0.1.a0.deviation',
        'gabor.f0.3.a45.deviation',
        'glcm.d3.a90.contrast',
        'lbp.r3.bin24',
      ]),
      [0, 0, 0, 1],
      1e-5,
    );
  });

  test('refuses an empty mask, a short buffer and an unknown name', async () => {
    await expectError(
      () => photoFeatures({ ...masked, mask: new Uint8Array(width * height) }),
      'INVALID_INPUT',
      /empty/,
    );
    await expectError(() => photoFeatures({ ...masked, width: 500 }), 'INVALID_INPUT', /bytes/);
    await expectError(() => photoFeatures(masked, ['nope']), 'INVALID_INPUT', /"nope"/);
  });
});

test('halve averages 2 x 2 blocks, and keeps those wholly in the mask', () => {
  const rgb = Uint8Array.from(range(30));
  const {
    rgb: means,
    mask,
    ...size
  } = halve({ rgb, width: 5, height: 2, mask: Uint8Array.of(1, 1, 1, 1, 1, 1, 1, 1, 0, 1) });
  expect([[...means], [...mask], size]).toEqual([[9, 10, 11, 15, 16, 17], [1, 0], { width: 2, height: 1 }]);
});

test.each([2, 16, 17, 53])('halve gives the rounded mean of each block at a width of %i', (width) => {
  const rgb = Uint8Array.from(range(3 * width * 5), (at) => (at * 7919) % 256);
  const mean = (x, y, channel) => {
    const at = 3 * (2 * y * width + 2 * x) + channel;
    return Math.round((rgb[at] + rgb[at + 3] + rgb[at + 3 * width] + rgb[at + 3 * width + 3]) / 4);
  };
  const expected = range(2).flatMap((y) =>
    range(width >> 1).flatMap((x) => range(3).map((channel) => mean(x, y, channel))),
  );
  expect([...halve({ rgb, width, height: 5 }).rgb]).toEqual(expected);
});

describe('segment', () => {
  test('opens, closes and keeps the largest component as scikit-image does', () => {
    const photo = {
      rgb: Uint8Array.from([...bytes('blobs')].flatMap((inside) => [200 * inside, 200 * inside, 200 * inside])),
      width,
      height,
    };
    expect(maskOf(segment(photo, { threshold: 100 }), photo)).toEqual([...bytes('largest')]);
  });

  const inDisc = (x, y, radius = 0.25) => Math.hypot(x - 0.5, y - 0.5) < radius;
  const grey = (level) => [level, level, level];
  test.each([
    [
      'lean and fat on a dark card',
      true,
      (x, y) => (inDisc(x, y) ? (x < 0.5 ? [110, 35, 40] : [235, 225, 215]) : grey(15)),
    ],
    [
      'a frame mostly filled',
      true,
      (x, y) => (inDisc(x, y, 0.47) ? (x < 0.5 ? [110, 35, 40] : [235, 225, 215]) : grey(15)),
      0.47,
    ],
    [
      'a pale fruit and its shadow in uneven light',
      false,
      (x, y) => (inDisc(x, y) ? [190, 200, 120] : grey((240 - 80 * x) * (inDisc(x - 0.1, y) ? 0.65 : 1))),
    ],
    ['a grey fish on white', false, (x, y) => grey(inDisc(x, y) ? 140 : 235)],
    [
      'a fruit, with more of the table showing in a corner',
      false,
      (x, y) => (inDisc(x, y, 0.15) ? [200, 30, 30] : x + y > 1.6 ? [90, 50, 20] : grey(220)),
      0.15,
    ],
  ])('finds %s', (_, dark, colorAt, radius = 0.25) => {
    const photo = draw(200, colorAt);
    const found = segment(photo);
    const mask = maskOf(found, photo);
    expect(
      mask.filter((inside, at) => inside && !inDisc((at % 200) / 200, Math.floor(at / 200) / 200, radius)),
    ).toEqual([]);
    expect(found.share).toBeGreaterThan(0.88 * Math.PI * radius ** 2);
    expect(found.darkBackdrop).toBe(dark);
  });

  test('finds nothing in an empty frame, and does not take glare for a subject', () => {
    expect(segment(draw(100, () => grey(20))).region).toBeUndefined();
    expect(segment(draw(100, (x, y) => (inDisc(x, y, 0.08) ? grey(250) : [200, 150, 120]))).distinct).toBe(false);
  });
});
