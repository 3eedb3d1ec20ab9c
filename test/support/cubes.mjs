import { writeFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';
import sharp from 'sharp';
import { chunks, range } from '../../dist/support/lists.js';
import { normal, seeded } from '../../dist/support/random.js';

export const TYPES = {
  1: 'Uint8',
  2: 'Int16',
  3: 'Int32',
  4: 'Float32',
  5: 'Float64',
  12: 'Uint16',
  13: 'Uint32',
  14: 'BigInt64',
  15: 'BigUint64',
};

/** Writes `header` and the .raw beside it. `spectrumAt(x, y)` gives a pixel, and `fields` adds or replaces header lines. */
export function writeCube(
  header,
  { samples, lines, axis, interleave = 'bil', type = 4, bigEndian = false, offset = 0, fields },
  spectrumAt,
) {
  const [bands, size] = [axis.length, globalThis[`${TYPES[type]}Array`].BYTES_PER_ELEMENT];
  const data = new DataView(new ArrayBuffer(offset + size * samples * lines * bands));
  const [across, down, between] = {
    bil: [1, samples * bands, samples],
    bip: [bands, samples * bands, 1],
    bsq: [1, samples, samples * lines],
  }[interleave];
  for (const y of range(lines))
    for (const x of range(samples))
      for (const [band, value] of spectrumAt(x, y).entries())
        data[`set${TYPES[type]}`](
          offset + size * (x * across + y * down + band * between),
          type > 13 ? BigInt(value) : value,
          !bigEndian,
        );
  const all = {
    samples,
    lines,
    bands,
    interleave,
    'data type': type,
    'byte order': Number(bigEndian),
    'header offset': offset,
    wavelength: `{${axis}}`,
    ...fields,
  };
  writeFileSync(
    header,
    `ENVI\n${Object.entries(all)
      .map(([key, value]) => `${key} = ${value}\n`)
      .join('')}`,
  );
  writeFileSync(header.replace(/hdr$/, 'raw'), data);
  return header;
}

export async function writeLabels(path, width, height, valueAt) {
  const pixels = Uint8Array.from(range(width * height), (at) => valueAt(at % width, Math.floor(at / width)));
  await sharp(pixels, { raw: { width, height, channels: 1 } })
    .toColourspace('b-w')
    .toFile(path);
  return path;
}

export function writePaletteLabels(path, width, indices, palette) {
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), Buffer.from(data), Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const lines = chunks(indices, width);
  const parts = [
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', [0, 0, 0, width, 0, 0, 0, lines.length, 8, 3, 0, 0, 0]),
    chunk(
      'PLTE',
      palette.flatMap((color) => [color >> 16, color >> 8, color]),
    ),
    chunk('IDAT', deflateSync(Uint8Array.from(lines.flatMap((line) => [0, ...line])))),
    chunk('IEND', []),
  ];
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

export const AXIS = range(24).map((band) => 500 + 20 * band);

/** Reflectance of a simulated meat, whose dip at band 15 deepens with `amount`. */
export function meat(amount, random, noise = 0.004) {
  return AXIS.map(
    (_, band) => 0.25 + 0.01 * band - 0.05 * amount * Math.exp(-(((band - 15) / 2) ** 2)) + noise * normal(random),
  );
}

/**
 * A raw line scan under a lamp that is dim at the edges, with its references. `amountAt` gives a pixel's meat, or
 * nothing for the dark belt.
 */
export function writeScan(path, name, { samples = 40, lines = 36, seed = 1, ...layout }, amountAt) {
  const random = seeded(seed);
  const counts = (x, reflectance) =>
    reflectance.map((share, band) =>
      Math.round(100 + 3 * (x % 7) + share * (1500 + 40 * band) * (1 + Math.sin((3 * x) / samples) / 2)),
    );
  const write = (file, height, reflectanceAt) =>
    writeCube(path(`${file}.hdr`), { samples, lines: height, axis: AXIS, type: 12, ...layout }, (x, y) =>
      counts(x, reflectanceAt(x, y)),
    );
  const belt = () => AXIS.map(() => 0.03 + 0.004 * normal(random));
  return {
    cube: write(name, lines, (x, y) => (amountAt(x, y) === undefined ? belt() : meat(amountAt(x, y), random))),
    white: write(`${name}-white`, 3, () => AXIS.map(() => 1)),
    dark: write(`${name}-dark`, 2, () => AXIS.map(() => 0)),
  };
}
