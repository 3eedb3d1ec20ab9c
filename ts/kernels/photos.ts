import { native } from '../native/addon.js';
import { fail } from '../support/errors.js';
import { wholeNumber } from './matrix.js';
import { unwritten } from './memory.js';

/** 8-bit sRGB, three bytes a pixel, row by row. */
export interface Pixels {
  rgb: Uint8Array;
  width: number;
  height: number;
}

export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Segmentation {
  /** The subject's bounds, and one byte for each pixel within them. Absent when nothing stands out. */
  region?: Rectangle & { mask: Uint8Array };
  /** The subject's share of the frame. */
  share: number;
  darkBackdrop: boolean;
  /** Whether this looks like one thing on a backdrop, rather than a spot in a close crop. */
  distinct: boolean;
}

export interface SegmentOptions {
  /** A fixed grey level, instead of Otsu's method. */
  threshold?: number;
  /** The size of the larger photo that `photo` is a preview of, in which to give the region. */
  frame?: { width: number; height: number };
}

export function segment(photo: Pixels, { threshold, frame = photo }: SegmentOptions = {}): Segmentation {
  const [width, height] = [frame.width, frame.height].map((side) => wholeNumber(side, 'a side of the frame', 65_535));
  return native.segment(
    photo,
    width,
    height,
    threshold === undefined ? undefined : wholeNumber(threshold, 'threshold', 255),
  );
}

export function photoFeatureNames(): string[] {
  return native.photoFeatureNames();
}

/** Without a mask, the subject is the whole photo. */
export interface Subject extends Pixels {
  mask?: Uint8Array;
}

function maskOf({ rgb, mask }: Subject): Uint8Array {
  return mask ?? new Uint8Array(Math.floor(rgb.length / 3)).fill(1);
}

/** Outputs are made before a kernel sees its arguments. */
function lengthOf(bytes: Uint8Array, name: string): number {
  return bytes instanceof Uint8Array ? bytes.length : fail('INVALID_INPUT', `${name} must be a Uint8Array`);
}

/** The named features, or all. Only their filters are run. */
export function photoFeatures(subject: Subject, names: string[] = photoFeatureNames()): Float64Array {
  return native.photoFeatures(subject, maskOf(subject), names);
}

/** The means of 2 x 2 blocks, masked to those wholly inside. */
export function halve(subject: Subject): Subject {
  const [width, height] = [subject.width >>> 1, subject.height >>> 1];
  // The kernel refuses sides that the pixels do not fill.
  const pixels = Math.min(width * height, lengthOf(subject.rgb, 'rgb'));
  const [rgb, mask] = [unwritten(Uint8Array, 3 * pixels), unwritten(Uint8Array, pixels)];
  native.halve(subject, maskOf(subject), rgb, mask);
  return { rgb, mask, width, height };
}

/** The bits of a way to turn. */
export const TURN = { across: 1, down: 2, swapAxes: 4 };

export function turnedSize({ width, height }: Omit<Pixels, 'rgb'>, way: number): Omit<Pixels, 'rgb'> {
  return way & TURN.swapAxes ? { width: height, height: width } : { width, height };
}

/** One of eight ways: bit 0 of `way` mirrors it across, bit 1 down, and bit 2 then swaps its axes. */
export function turn(subject: Subject, way: number): Subject {
  const mask = subject.mask && unwritten(Uint8Array, lengthOf(subject.mask, 'mask'));
  const rgb = unwritten(Uint8Array, lengthOf(subject.rgb, 'rgb'));
  native.turn(subject, wholeNumber(way, 'way', 7), rgb);
  if (mask) native.turnMask(subject, maskOf(subject), way, mask);
  return { rgb, mask, ...turnedSize(subject, way) };
}

/** Red, green and blue planes of `size` x `size`, from 0 to 1: a masked subject centred on black, or the photo stretched. */
export function square(subject: Subject, size: number): Float32Array {
  return native.square(subject, wholeNumber(size, 'size'), subject.mask);
}

export function redRatioAndCircularity(subject: Subject): number[] {
  return native.redRatioAndCircularity(subject, maskOf(subject));
}
