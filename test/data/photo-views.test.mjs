// Views of a photo, against sharp on the whole file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { Photo } from '../../dist/data/photo/photo.js';
import { native } from '../../dist/native/addon.js';
import { range } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { fixture, SAMPLES } from '../support/helpers.mjs';

const [WIDTH, HEIGHT] = [203, 181];
const random = seeded(1);
const below = (count) => Math.floor(random() * count);
const pixels = Uint8Array.from(range(3 * WIDTH * HEIGHT), (at) => {
  if (at > 2 * WIDTH * HEIGHT) return [200, 30, 90][at % 3];
  return at % 997 < 400 ? below(256) : (at % (3 * WIDTH)) / 3;
});
const scene = () => sharp(pixels, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } });

/** Our decoder's pixels for the top left corner, or `null` if it leaves the file to sharp. */
function corner(jpeg, side = 8, shrink = 1, marks = new Uint32Array()) {
  const rgb = Buffer.alloc(3 * side * side);
  return native.decodeJpeg(jpeg, shrink, { left: 0, top: 0, width: side, height: side }, marks, rgb) && rgb;
}

/** Between them they decode at each of four sizes, for a preview and for a region. */
const RATIOS = [1, 1.3, 2.5, 3.4, 4.6, 6.1, 8.5, 10, 17];

async function expectSameAsSharp(file, ratios = RATIOS) {
  const bySharp = (pipeline) => pipeline.flatten().toColourspace('srgb').raw().toBuffer();
  const upright = () => sharp(file, { autoOrient: true });
  for (const [trial, ratio] of ratios.entries()) {
    const photo = await Photo.open(file);
    const longSide = Math.round(photo.longSide / ratio);
    const frame = photo.sizeAt(longSide);
    const expectRegion = async (frame) => {
      const [left, top] = [below(frame.width - 1), below(frame.height - 1)];
      const [width, height] = [frame.width - left, frame.height - top].map((most) =>
        trial % 2 ? most : 1 + below(most),
      );
      const area = { left, top, width, height };
      const all = await bySharp(upright().resize({ ...frame, fit: 'fill', fastShrinkOnLoad: false }));
      const expected = await bySharp(sharp(all, { raw: { ...frame, channels: 3 } }).extract(area));
      expect(expected.equals((await photo.region(frame, area)).rgb), JSON.stringify({ frame, area })).toBe(true);
    };
    if (trial % 3 === 0) await expectRegion(frame);
    const preview = await bySharp(upright().resize({ ...frame, fit: 'fill', kernel: 'linear' }));
    expect(preview.equals((await photo.preview(longSide)).rgb), `preview at ${ratio}`).toBe(true);
    await expectRegion(frame);
    await expectRegion(photo.size);
  }
}

test.each([
  [{ quality: 100, chromaSubsampling: '4:4:4', optimiseCoding: false }, 1],
  [{ quality: 90 }, 6],
  [{ quality: 30 }, 3],
  [{ quality: 97, optimiseCoding: false }, 5],
])('a JPEG of %j in orientation %i, with a profile, gives the same pixels', async (options, orientation) => {
  const jpeg = await scene().withMetadata({ orientation }).withIccProfile('p3').jpeg(options).toBuffer();
  expect(corner(jpeg)).not.toBeNull();
  await expectSameAsSharp(jpeg);
});

test.each(Object.entries(fixture('jpeg')))("so does Pillow's with %s", async (_, file) => {
  expect(corner(Buffer.from(file, 'base64'))).not.toBeNull();
  await expectSameAsSharp(Buffer.from(file, 'base64'));
});

test.skipIf(!SAMPLES)("so do a phone's", async () => {
  const folder = join(SAMPLES, 'data/chili-photos/full_size');
  for (const [index, name] of readdirSync(folder).slice(0, 2).entries()) {
    expect(corner(readFileSync(join(folder, name)))).not.toBeNull();
    await expectSameAsSharp(readFileSync(join(folder, name)), [[4000 / 440, 2.7][index]]);
  }
});

test.each([
  ['a progressive JPEG', () => scene().withMetadata({ orientation: 8 }).jpeg({ progressive: true })],
  ['a grey one', () => scene().toColourspace('b-w').jpeg()],
  ['one in CMYK', () => scene().toColourspace('cmyk').jpeg()],
  ['a PNG with transparency', () => scene().ensureAlpha(0.7).withMetadata({ orientation: 2 }).png()],
  ['one of 16 bits', () => scene().toColourspace('rgb16').png()],
  ['a TIFF', () => scene().withMetadata({ orientation: 7 }).tiff({ compression: 'lzw' })],
  ['a WebP', () => scene().withMetadata({ orientation: 4 }).webp()],
])('so does %s, which sharp decodes', async (_, image) => {
  const file = await image().toBuffer();
  expect(corner(file)).toBeNull();
  await expectSameAsSharp(file);
});

test('a damaged JPEG is decoded only if sharp would decode it', async () => {
  const sound = await scene().jpeg().toBuffer();
  let decoded = 0;
  for (const trial of range(400)) {
    const jpeg = Buffer.from(trial % 10 === 0 ? sound.subarray(0, below(sound.length)) : sound);
    jpeg[below(trial % 2 ? 500 : jpeg.length)] = below(256);
    corner(
      jpeg,
      1 + below(30),
      2 ** below(4),
      Uint32Array.from(range(4 * below(200)), () => below(2 ** (trial % 33))),
    );
    if (!corner(jpeg) || !(await Photo.open(jpeg).catch(() => false))) continue;
    await expect(sharp(jpeg).raw().toBuffer(), `trial ${trial}`).resolves.toBeDefined();
    decoded++;
  }
  expect(decoded).toBeGreaterThan(50);
});
