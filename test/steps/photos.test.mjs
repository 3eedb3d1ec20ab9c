import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { photosOf } from '../../dist/data/frame.js';
import { Photo } from '../../dist/data/photo/photo.js';
import { range } from '../../dist/support/lists.js';
import { expectClose, expectError, fixture, ROOT } from '../support/helpers.mjs';
import { context, run } from '../support/steps.mjs';

const { width, height, rgb } = fixture('photos');
const crop = () => sharp(Buffer.from(rgb, 'base64'), { raw: { width, height, channels: 3 } });
const onCard = (background) => crop().extend({ top: 20, left: 60, right: 25, bottom: 43, background });
const png = (image) => image.png().toBuffer();

test.each(range(8).map((index) => index + 1))(
  'a region of a photo with EXIF orientation %i is upright',
  async (orientation) => {
    const file = await png(crop().withMetadata({ orientation }));
    const photo = await Photo.open(file);
    const rectangle = { left: 3, top: 11, width: 40, height: 25 };
    const upright = await png(sharp(file).autoOrient());
    const expected = await sharp(upright).extract(rectangle).raw().toBuffer();
    expect(Buffer.from((await photo.region(photo.size, rectangle)).rgb)).toEqual(expected);

    // A small photo is its own preview, and the region is then cut from that.
    expect(Buffer.from((await photo.preview(photo.longSide)).rgb)).toEqual(await sharp(upright).raw().toBuffer());
    expect(Buffer.from((await photo.region(photo.size, rectangle)).rgb)).toEqual(expected);
  },
);

test.each([
  ['grey', () => crop().toColourspace('b-w')],
  ['alpha', () => crop().ensureAlpha()],
  ['grey with alpha', () => crop().ensureAlpha().toColourspace('b-w')],
  ['16-bit', () => crop().toColourspace('rgb16')],
])('a %s image gives three 8-bit channels', async (_, image) => {
  const photo = await Photo.open(await png(image()));
  expect((await photo.preview(width)).rgb.length).toBe(width * height * 3);
});

test.each([
  ['dark backdrop', () => onCard('#111')],
  ['light backdrop', () => onCard('#eee')],
  ['no backdrop', crop],
])('segment records a %s', async (what, image) => {
  const fitContext = context([]);
  const subject = await (await run({ step: 'segment' }, photosOf([await png(image())]), fitContext)).load(0);
  expect(fitContext.notes[0]).toContain(what);
  expectClose([subject.width, subject.height], [width, height], 0.05);
});

test('photos are brought to the working scale, which keeps the subject near the limit', async () => {
  const original = await png(crop());
  const others = photosOf([await png(sharp(original).resize(3 * width)), await png(sharp(original).resize(20))]);
  const subjects = await run({ step: 'segment' }, photosOf([original]), undefined, others);
  expect(await subjects.load(0)).toMatchObject({ width, height });
  await expectError(() => subjects.load(1), 'BAD_PHOTO', /too small.*at least 43 px/);

  const lowered = await (await run({ step: 'segment', megapixels: 0.02 }, photosOf([others.sources[0]]))).load(0);
  expectClose([lowered.width * lowered.height], [20_000], 0.02);
});

test('an empty backdrop is an error, not a grade', async () => {
  const empty = await png(sharp({ create: { width: 170, height: 135, channels: 3, background: '#111' } }));
  const subjects = await run({ step: 'segment' }, photosOf([await png(onCard('#111'))]), undefined, photosOf([empty]));
  await expectError(() => subjects.load(0), 'BAD_PHOTO', /stands out/);
});

test('a sample that hides its backdrop is an error, and one with a thin margin is found', async () => {
  const margin = (size) => png(crop().extend({ top: size, left: size, right: size, bottom: size, background: '#111' }));
  const subjects = await run(
    { step: 'segment' },
    photosOf([await margin(15)]),
    undefined,
    photosOf([await margin(0), await margin(2)]),
  );
  await expectError(() => subjects.load(0), 'BAD_PHOTO', /margin around it/);
  expect((await subjects.load(1)).width).toBeGreaterThan(100);
});

test.each([
  [/is blank/, () => crop().linear(0, 0)],
  [/has no colour/, () => crop().greyscale()],
  [/has a dark backdrop/, () => onCard('#111')],
])('a model of close crops refuses a photo that %s', async (message, image) => {
  const subjects = await run(
    { step: 'segment' },
    photosOf([await png(crop())]),
    undefined,
    photosOf([await png(image())]),
  );
  await expectError(() => subjects.load(0), 'BAD_PHOTO', message);
});

test('turning or mirroring a photo leaves its pooled features as they were', async () => {
  const square = () => crop().extract({ left: 0, top: 0, width: height, height });
  const files = await Promise.all(
    [square(), sharp(await png(square())).rotate(90), sharp(await png(square())).flop()].map(png),
  );
  const { data, cols } = await run(
    { step: 'color-texture' },
    await run({ step: 'segment', backdrop: 'none' }, photosOf(files)),
  );
  for (const row of [1, 2]) expectClose(data.subarray(row * cols, (row + 1) * cols), data.subarray(0, cols), 1e-3);
});

const cornersOf = ({ rgb, width, height }) =>
  [8, height - 9].flatMap((y) => [8, width - 9].flatMap((x) => range(3).map((at) => rgb[3 * (y * width + x) + at])));
const furthest = (a, b) => Math.max(...a.map((level, place) => Math.abs(level - b[place])));

test.each(Object.entries(fixture('files')))('%s is upright and in sRGB, as Pillow gives it', async (name, wanted) => {
  const photo = await Photo.open(join(ROOT, 'test/fixtures/files', name));
  expect(photo.size).toEqual({ width: wanted.width, height: wanted.height });
  for (const pixels of [
    await photo.preview(photo.longSide),
    await photo.region(photo.size, { left: 0, top: 0, ...photo.size }),
  ])
    expect(furthest(cornersOf(pixels), wanted.corners.flat())).toBeLessThanOrEqual(2);
});

const flat = (background) =>
  sharp({ create: { width: 20, height: 20, channels: background.alpha ? 4 : 3, background } });
const MEAT = { r: 190, g: 70, b: 60 };

test.each([
  ['Display P3', () => flat(MEAT).withIccProfile('p3').png(), [190, 70, 60]],
  ['16-bit', () => flat(MEAT).toColourspace('rgb16').png(), [190, 70, 60]],
  ['16-bit grey', () => flat({ r: 90, g: 90, b: 90 }).toColourspace('grey16').png(), [90, 90, 90]],
  ['half transparent', () => flat({ ...MEAT, alpha: 0.5 }).png(), [95, 35, 30]],
  [
    'half transparent 16-bit',
    () =>
      flat({ ...MEAT, alpha: 0.5 })
        .toColourspace('rgb16')
        .png(),
    [95, 35, 30],
  ],
])('a %s image keeps its colour', async (_, image, color) => {
  const photo = await Photo.open(await image().toBuffer());
  expect(furthest([...(await photo.preview(20)).rgb.subarray(0, 3)], color)).toBeLessThanOrEqual(2);
});

test('a photo that is cut short, or claims too many pixels, is refused', async () => {
  const heic = readFileSync(join(ROOT, 'test/fixtures/files/deep.heic'));
  await expectError(() => Photo.open(heic.subarray(0, -20)), 'BAD_PHOTO', /cannot be decoded/);
  const jpeg = await flat(MEAT).jpeg().toBuffer();
  jpeg.fill(0xf0, jpeg.indexOf('ffc0', 0, 'hex') + 5, jpeg.indexOf('ffc0', 0, 'hex') + 9);
  await expectError(() => Photo.open(jpeg), 'BAD_PHOTO', /61680 x 61680 px.*268 million/);
});

test('a TIFF of floats is refused', async () => {
  const file = await crop().toColourspace('scrgb').tiff({ compression: 'none' }).toBuffer();
  await expectError(() => Photo.open(file), 'BAD_PHOTO', /type float.*8 or 16 bits/);
});
