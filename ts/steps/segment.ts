import { z } from 'zod';
import type { PhotoSource } from '../data/frame.js';
import { whole } from '../data/photo/geometry.js';
import { Photo, PREVIEW_SIDE } from '../data/photo/photo.js';
import { TRAITS, type Trait, traitsOf } from '../data/photo/traits.js';
import { segment as findSubject, type Pixels, type Segmentation, type Subject } from '../kernels/photos.js';
import { shielded } from '../native/exit-guard.js';
import { fail, SpectrogradeError } from '../support/errors.js';
import { quantile, range } from '../support/lists.js';
import { transform } from './step.js';

const SURVEYED_PHOTOS = 31;
/** A photo with a smaller share of the working size has lost the texture that the model reads. */
const SMALLEST_SHARE = 0.5;
/** A region this many times smaller than any subject in training is a speck, found because the backdrop is hidden. */
const SPECK = 8;
const KEPT_SUBJECTS = 4;

interface State {
  backdrop: 'dark' | 'light' | 'none';
  threshold?: number;
  /** The working scale: every photo is resampled to this long side. */
  longSide: number;
  /** The smallest share of the frame that a subject may have. */
  leastShare: number;
  /** Those that some training photo had. */
  traits: Trait[];
}

interface Surveyed extends Segmentation {
  longSide: number;
  area: number;
  traits: Trait[];
}

/** Looks at photos spread through the set. One that cannot be read is reported with its row when it is applied. */
async function survey(sources: PhotoSource[], threshold?: number): Promise<Surveyed[]> {
  const count = Math.min(SURVEYED_PHOTOS, sources.length);
  const seen: Surveyed[] = [];
  for (const index of range(count)) {
    try {
      const photo = await shielded(() => Photo.open(sources[Math.floor((index * sources.length) / count)]));
      const preview = await shielded(() => photo.preview(Math.min(PREVIEW_SIDE, photo.longSide)));
      photo.release();
      const area = photo.size.width * photo.size.height;
      seen.push({ ...findSubject(preview, { threshold }), longSide: photo.longSide, area, traits: traitsOf(preview) });
    } catch (error) {
      if (!(error instanceof SpectrogradeError)) throw error;
    }
  }
  return seen;
}

async function subjectOf(photo: Photo, { backdrop, threshold, longSide, leastShare, traits }: State): Promise<Subject> {
  const refuse = (problem: string): never => fail('BAD_PHOTO', `${photo.name} ${problem}`);
  const familiar = (pixels: Pixels, judged: Trait[]): Pixels => {
    const strange = traitsOf(pixels).find((trait) => judged.includes(trait) && !traits.includes(trait));
    return strange ? refuse(`${TRAITS[strange]}, unlike the training photos; take it as they were taken`) : pixels;
  };
  const least = Math.ceil(SMALLEST_SHARE * longSide);
  if (photo.longSide < least) {
    refuse(
      `is ${photo.size.width} x ${photo.size.height} px, too small to show texture at the working scale; use one at least ${least} px long`,
    );
  }
  const frame = photo.sizeAt(longSide);
  if (backdrop === 'none') return familiar(await photo.region(frame, whole(frame)), ['blank', 'grey', 'darkCorners']);

  const { region, share, distinct, darkBackdrop } = findSubject(await photo.preview(Math.min(PREVIEW_SIDE, longSide)), {
    frame,
    threshold,
  });
  if (!region || share < leastShare || (!distinct && darkBackdrop !== (backdrop === 'dark'))) {
    return refuse(
      `has no subject that stands out from its backdrop; photograph the sample on a ${backdrop} backdrop with a margin around it`,
    );
  }
  return { ...familiar(await photo.region(frame, region), ['grey']), mask: region.mask };
}

export const segment = transform({
  name: 'segment',
  role: 'fixed',
  takes: 'photos',
  gives: 'subjects',
  checks: ['leastShare', 'traits'],
  settings: z.strictObject({
    backdrop: z.enum(['auto', 'present', 'none']).default('auto'),
    threshold: z.int().min(0).max(254).optional(),
    megapixels: z.number().min(0.01).max(16).default(1),
  }),
  async fit({ sources }, { backdrop: setting, threshold, megapixels }, { note }): Promise<State> {
    const seen = await survey(sources, threshold);
    const traits = [...new Set(seen.flatMap((photo) => photo.traits))];
    if (seen.length === 0) return { backdrop: 'none', longSide: PREVIEW_SIDE, leastShare: 0, traits };
    const mostly = (key: 'distinct' | 'darkBackdrop'): boolean =>
      2 * seen.filter((photo) => photo[key]).length > seen.length;
    const present = setting === 'auto' ? threshold !== undefined || mostly('distinct') : setting === 'present';
    const backdrop = present ? (mostly('darkBackdrop') ? 'dark' : 'light') : 'none';

    const usualSide = quantile(
      seen.map(({ longSide }) => longSide),
      0.5,
    );
    const subjectPixels = quantile(
      seen.map(({ area, longSide, share }) => area * (usualSide / longSide) ** 2 * (present ? share : 1)),
      0.5,
    );
    // A little over the limit costs less than resampling every photo.
    const excess = subjectPixels / (megapixels * 1e6);
    const longSide = excess > 1.25 ? Math.round(usualSide / Math.sqrt(excess)) : usualSide;
    note(
      `photos: ${present ? `a subject on a ${backdrop} backdrop` : 'close crops with no backdrop'}, read at ${longSide} px on the long side`,
    );
    return { backdrop, threshold, longSide, leastShare: Math.min(...seen.map(({ share }) => share)) / SPECK, traits };
  },
  apply({ sources, rows, names }, state) {
    // Several branches may read a scoring batch's subjects, which are decoded once.
    const recent = new Map<number, Promise<Subject>>();
    const load = (row: number): Promise<Subject> => {
      const subject =
        recent.get(row) ??
        Photo.open(sources[row], names?.[row]).then((photo) => subjectOf(photo, state).finally(() => photo.release()));
      if (rows <= KEPT_SUBJECTS) recent.set(row, subject);
      return subject;
    };
    return { kind: 'subjects' as const, rows, load };
  },
});
