import { Photo, PREVIEW_SIDE } from '../data/photo/photo.js';
import { loadSharp } from '../data/photo/sharp.js';
import { TRAITS, traitsOf } from '../data/photo/traits.js';
import { segment } from '../kernels/photos.js';
import { range } from '../support/lists.js';
import type { Inspection } from './inspection.js';

/** Below this, on its long side, a photo shows little texture. */
const SMALL_SIDE = 100;
const [DARK, BRIGHT] = [20, 245];

export async function inspectPhoto(path: string): Promise<Inspection> {
  const photo = await Photo.open(path);
  const { format, orientation, space = 'srgb', hasAlpha, profile } = photo.stored;
  const { width, height } = photo.size;
  const preview = await photo.preview(Math.min(PREVIEW_SIDE, photo.longSide));
  const { channels } = await loadSharp()(preview.rgb, {
    raw: { ...photo.sizeAt(Math.min(PREVIEW_SIDE, photo.longSide)), channels: 3 },
  }).stats();
  const mean = range(3).map((channel) => Number(channels[channel].mean.toFixed(2)));
  const { distinct, darkBackdrop, share } = segment(preview);
  const notes = [
    `${width} x ${height} px upright${orientation > 1 ? `, turned from EXIF orientation ${orientation}` : ''}`,
    `mean colour in sRGB: ${mean.join(', ')}`,
    distinct
      ? `a subject fills ${Math.round(100 * share)}% of the frame, on a ${darkBackdrop ? 'dark' : 'light'} backdrop`
      : 'no subject stands out from a backdrop, so the whole frame would be used',
  ];
  if (profile || space !== 'srgb') notes.push(`converted to 8-bit sRGB from ${profile ? 'its colour profile' : space}`);
  if (hasAlpha) notes.push('transparency becomes black');
  const warnings = traitsOf(preview).flatMap((trait) => (trait === 'darkCorners' ? [] : `the photo ${TRAITS[trait]}`));
  if (photo.longSide < SMALL_SIDE) warnings.push('the photo is too small to show much texture');
  if (Math.max(...mean) < DARK) warnings.push('the photo is very dark');
  if (Math.min(...mean) > BRIGHT) warnings.push('the photo is washed out');
  return { kind: 'photo', format, width, height, mean, notes, warnings };
}
