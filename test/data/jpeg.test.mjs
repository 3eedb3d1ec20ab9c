// Outlines and crops of a JPEG, against libjpeg on the whole file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { Photo } from '../../dist/data/photo.js';
import { native } from '../../dist/native/addon.js';
import { range } from '../../dist/support/lists.js';
import { seeded } from '../../dist/support/random.js';
import { fixture, SAMPLES } from '../support/helpers.mjs';

const [WIDTH, HEIGHT] = [203, 181];
const random = seeded(1);
const below = (count) => Math.floor(random() * count);
const pixels = Uint8Array.from(range(3 * WIDTH * HEIGHT), (at) =>
  at % 997 < 400 ? below(256) : (at % (3 * WIDTH)) / 3,
);
const scene = () => sharp(pixels, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } });

async function expectSameAsWhole(jpeg, trials = 6) {
  expect(native.jpegOutline(jpeg)).not.toBeNull();
  const photo = await Photo.open(jpeg);
  const longSide = Math.floor(photo.longSide / 10);
  const whole = () => sharp(jpeg, { autoOrient: true });
  const preview = await whole()
    .resize({ ...photo.sizeAt(longSide), fit: 'fill', kernel: 'linear' })
    .raw()
    .toBuffer();
  expect(preview.equals((await photo.preview(longSide)).rgb)).toBe(true);
  for (const trial of range(trials)) {
    const [left, top] = [below(photo.size.width - 1), below(photo.size.height - 1)];
    const [width, height] = [photo.size.width - left, photo.size.height - top].map((most) =>
      trial % 2 ? most : 1 + below(most),
    );
    const area = { left, top, width, height };
    expect(
      (await whole().extract(area).raw().toBuffer()).equals((await photo.region(photo.size, area)).rgb),
      JSON.stringify(area),
    ).toBe(true);
  }
}

test.each([
  [{ quality: 100, chromaSubsampling: '4:4:4', optimiseCoding: false }, 1],
  [{ quality: 90 }, 6],
  [{ quality: 20 }, 3],
  [{ quality: 97, optimiseCoding: false }, 5],
])('a JPEG of %j in orientation %i, with a profile, gives the same pixels', async (options, orientation) =>
  expectSameAsWhole(await scene().withMetadata({ orientation }).withIccProfile('p3').jpeg(options).toBuffer()),
);

test.each(Object.entries(fixture('jpeg')))("so does Pillow's with %s", (_, file) =>
  expectSameAsWhole(Buffer.from(file, 'base64')),
);

test.skipIf(!SAMPLES)("so do a phone's", async () => {
  const folder = join(SAMPLES, 'data/chili-photos/full_size');
  for (const name of readdirSync(folder).slice(0, 2)) await expectSameAsWhole(readFileSync(join(folder, name)), 1);
});

test('progressive and grey ones are left to the decoder', async () => {
  for (const image of [scene().jpeg({ progressive: true }), scene().toColourspace('b-w').jpeg()])
    expect(native.jpegOutline(await image.toBuffer())).toBeNull();
});

test('a damaged one is refused or read exactly as the decoder alone would', async () => {
  const sound = await scene().jpeg().toBuffer();
  const previewOf = (jpeg) =>
    sharp(jpeg)
      .resize(20, 18, { fit: 'fill' })
      .raw()
      .toBuffer()
      .catch(() => 'refused');
  for (const trial of range(300)) {
    const jpeg = Buffer.from(trial % 10 === 0 ? sound.subarray(0, below(sound.length)) : sound);
    jpeg[below(trial % 2 ? 500 : jpeg.length)] = below(256);
    const outline = native.jpegOutline(jpeg);
    if (!outline) continue;
    native.jpegCrop(jpeg, outline.marks, below(300), below(300), below(300), below(300));
    expect(await previewOf(outline.jpeg), `trial ${trial}`).toEqual(await previewOf(jpeg));
  }
});
