import sharp from 'sharp';
import { expect, test } from 'vitest';
import { redRatioAndCircularity, square, turn } from '../../dist/kernels/index.js';
import { range } from '../../dist/support/lists.js';
import { expectClose, fixture, patterned } from '../support/helpers.mjs';

/** `inside` and `color` take coordinates from -1 to 1. */
function drawn(side, inside, color = () => [200, 30, 40]) {
  const points = range(side * side).map((at) =>
    [at % side, Math.floor(at / side)].map((place) => (2 * place + 1) / side - 1),
  );
  const rgb = Uint8Array.from(points.flatMap(([x, y]) => color(x, y)));
  return { rgb, mask: Uint8Array.from(points, ([x, y]) => inside(x, y)), width: side, height: side };
}

const ellipse = (a, b) => (4 * a * b) / (3 * (a + b) - Math.sqrt((3 * a + b) * (a + 3 * b))) ** 2;

test.each([
  ['disc', (x, y) => Math.hypot(x, y) < 0.95, 1],
  ['disc with a glare hole', (x, y) => Math.hypot(x, y) < 0.95 && Math.hypot(x - 0.2, y) > 0.3, 1],
  ['ellipse', (x, y) => Math.hypot(x, 2 * y) < 1, ellipse(2, 1)],
  ['tilted ellipse', (x, y) => Math.hypot(x + y, 3 * (x - y)) < 1.4, ellipse(3, 1)],
  ['square', () => true, Math.PI / 4],
  ['diamond', (x, y) => Math.abs(x) + Math.abs(y) < 1, Math.PI / 4],
])('the circularity of a %s is that of geometry, at any size', (_, inside, expected) => {
  for (const side of [60, 200, 500]) expectClose([redRatioAndCircularity(drawn(side, inside))[1]], [expected], 0.05);
});

test('red lies on both sides of hue 0, and only the subject counts', () => {
  const colors = [
    [200, 60, 20],
    [200, 20, 60],
    [200, 120, 20],
    [60, 160, 40],
    [200, 190, 190],
  ];
  const striped = drawn(
    100,
    (_, y) => y < 0,
    (x, y) => (y < 0 ? colors[Math.floor(2.5 * (x + 1))] : [255, 0, 0]),
  );
  expect(redRatioAndCircularity(striped)[0]).toBe(0.4);
});

const photo = { rgb: Uint8Array.from(patterned(31 * 22 * 3, 6), (value) => 127 + 127 * value), width: 31, height: 22 };

test('a whole photo is resized as Pillow does, and a subject keeps its shape on black', () => {
  expectClose(
    square(photo, 8).map((value) => Math.round(255 * value) / 100),
    fixture('networks').square.map((level) => level / 100),
    0.0101,
  );
  const cut = square(
    { rgb: new Uint8Array(24).fill(255), mask: Uint8Array.of(0, 1, 1, 1, 1, 1, 1, 1), width: 4, height: 2 },
    4,
  );
  expect([...cut.subarray(0, 16)].join('')).toBe('0000011111110000');
});

test('the eight turns differ, and carry the mask along', () => {
  const subject = {
    rgb: Uint8Array.from(range(18), (at) => Math.floor(at / 3)),
    mask: Uint8Array.from(range(6)),
    width: 3,
    height: 2,
  };
  const turns = range(8).map((way) => turn(subject, way));
  expect(new Set(turns.map(({ mask }) => mask.join())).size).toBe(8);
  for (const { rgb, mask } of turns) expect(rgb.filter((_, at) => at % 3 === 0)).toEqual(mask);
  expect(turns[4]).toMatchObject({ width: 2, height: 3, mask: Uint8Array.of(0, 3, 1, 4, 2, 5) });
});

test.each(range(8))('a photo of several bands of rows is turned as sharp turns it (%i)', async (way) => {
  const [width, height] = [37, 41];
  const rgb = Uint8Array.from(range(3 * width * height), (at) => (at * 7919) % 251);
  const raw = { width, height, channels: 3 };
  // sharp mirrors before it turns, and a quarter turn of an upside-down image swaps its axes.
  const mirrored = sharp(rgb, { raw })
    .flop(Boolean(way & 1))
    .flip(Boolean(way & 2) !== Boolean(way & 4));
  const expected = await mirrored
    .rotate(way & 4 ? 90 : 0)
    .raw()
    .toBuffer();
  const reds = (pixels) => pixels.filter((_, at) => at % 3 === 0);
  const turned = turn({ rgb, width, height, mask: reds(rgb) }, way);
  expect([Buffer.from(turned.rgb), Buffer.from(turned.mask)]).toEqual([expected, reds(expected)]);
});
