/** `auto` finds a dark or a light backdrop; a number is the mean value below which a pixel is one. `none` keeps glare too. */
export type Background = 'auto' | 'none' | number;

/** A cube on disk, and what is needed to read it. */
export interface CubeSource {
  path: string;
  white?: string;
  dark?: string;
  background?: Background;
  /** The path of its label image. */
  labels?: string;
}

/** Where a row of spectra came from: the mean of a cube, or one of its pixels, counted along the lines. */
export interface Origin {
  cube: CubeSource;
  pixel?: number;
}

/** The superpixels that some rows lie in. */
export interface Patches {
  /** Each row's superpixel. */
  of: Uint32Array;
  /** For each superpixel, for each band of `axis`, the statistics of `TEXTURES`. */
  textures: Float32Array;
  axis: number[];
  /** Whether the rows of a superpixel share one answer. */
  votes?: boolean;
}

export const TEXTURES: string[] = ['contrast', 'homogeneity', 'idm', 'entropy', 'energy', 'correlation'];

/** In the order of the kernels' codes. */
export const PIXEL_STATES = ['kept', 'invalid', 'saturated', 'background', 'glare'] as const;
export const INVALID: number = PIXEL_STATES.indexOf('invalid');

export function isLabelImage(cell: string): boolean {
  return /\.(png|tiff?|gif|webp|jpe?g|bmp|hdr|img)$/i.test(cell);
}
