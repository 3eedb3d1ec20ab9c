// Labelling tools write PNGs whose classes are places in a palette, which sharp gives only as colours.
import { crc32 } from 'node:zlib';
import { range } from '../../support/lists.js';

const [SIGNATURE_BYTES, FRAME_BYTES, COLOR_TYPE_AT, INDEXED] = [8, 12, 25, 3];
const [BLACK, WHITE] = [0, 0xffffff];

/**
 * A copy in which each colour is the grey of its place. A palette of greys already says its values, and one that does not
 * start with black or white was made from a picture, in no order.
 */
export function withIndicesAsGreys(bytes: Uint8Array): { png: Buffer; palette: number[] } | undefined {
  const png = Buffer.from(bytes);
  if (png.toString('latin1', 1, 4) !== 'PNG' || png[COLOR_TYPE_AT] !== INDEXED) return undefined;
  for (let at = SIGNATURE_BYTES; at + FRAME_BYTES <= png.length; at += FRAME_BYTES + png.readUInt32BE(at)) {
    const end = at + 8 + png.readUInt32BE(at);
    if (png.toString('latin1', at + 4, at + 8) !== 'PLTE' || end + 4 > png.length) continue;
    const colors = png.subarray(at + 8, end);
    const palette = range(Math.min(256, Math.floor(colors.length / 3))).map((place) => colors.readUIntBE(3 * place, 3));
    if (![BLACK, WHITE].includes(palette[0]) || palette.every((color) => color % 0x010101 === 0)) return undefined;
    for (const place of palette.keys()) colors.fill(place, 3 * place, 3 * place + 3);
    png.writeUInt32BE(crc32(png.subarray(at + 4, end)), end);
    return { png, palette };
  }
  return undefined;
}
