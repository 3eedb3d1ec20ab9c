// Where an upright rectangle lies in a file, and which of the file's pixels it is made from.
import { unwritten } from '../../kernels/memory.js';
import { type Pixels, type Rectangle, TURN, turnedSize } from '../../kernels/photos.js';
import { native } from '../../native/addon.js';

export interface Size {
  width: number;
  height: number;
}

/** A rectangle of a photo resampled to `frame`, in the orientation that its file has. */
export interface View {
  frame: Size;
  area: Rectangle;
  /** For finding the subject, where speed counts for more than detail. */
  isPreview: boolean;
}

/** For each EXIF orientation, the way of `turn` that makes the stored pixels upright. */
export const UPRIGHT_WAYS: Record<number, number> = { 2: 1, 3: 3, 4: 2, 5: 4, 6: 6, 7: 7, 8: 5 };
/** `reduce` takes ratios below this. */
const MOST_RATIO = 4;
/** In the small frame's pixels. */
const KERNEL_REACH = 4;

export function whole({ width, height }: Size): Rectangle {
  return { left: 0, top: 0, width, height };
}

export function storedArea(upright: Rectangle, frame: Size, way: number): Rectangle {
  const { width, height } = turnedSize(upright, way);
  const [left, top] = way & TURN.swapAxes ? [upright.top, upright.left] : [upright.left, upright.top];
  return {
    left: way & TURN.across ? frame.width - left - width : left,
    top: way & TURN.down ? frame.height - top - height : top,
    width,
    height,
  };
}

export function isSameSize(one: Size, other: Size): boolean {
  return one.width === other.width && one.height === other.height;
}

/** How many times smaller sharp would decode a JPEG for `view`. Its pixels depend on that, so we follow it. */
export function jpegShrink(size: Size, { frame, isPreview }: View): number {
  const ratio = Math.min(size.width / frame.width, size.height / frame.height);
  return [8, 4, 2].find((shrink) => ratio >= (isPreview ? shrink + 1 : 2 * shrink)) ?? 1;
}

/** The part of a photo of `size` that `view` is made from, unless it is enlarged or far smaller. */
export function sourceOf(size: Size, { frame, area }: View): Rectangle | undefined {
  if (isSameSize(size, frame)) return area;
  const span = (side: keyof Size, start: number): number[] => {
    const ratio = size[side] / frame[side];
    const first = Math.max(0, Math.floor((start - KERNEL_REACH) * ratio));
    const end = Math.min(size[side], Math.ceil((start + area[side] + KERNEL_REACH) * ratio));
    return ratio >= 1 && ratio < MOST_RATIO ? [first, end - first] : [];
  };
  const [[left, width], [top, height]] = [span('width', area.left), span('height', area.top)];
  return width && height ? { left, top, width, height } : undefined;
}

/** A new image of `view`, from the pixels of `given`, a part of a photo of `size` that holds its source. */
export function viewFrom(pixels: Pixels, given: Rectangle, size: Size, { frame, area, isPreview }: View): Pixels {
  const { width, height } = area;
  const rgb = unwritten(Uint8Array, 3 * width * height);
  if (!isSameSize(size, frame)) {
    const [across, down] = (
      [
        ['width', 'left'],
        ['height', 'top'],
      ] as const
    ).map(([side, edge]) => ({
      ratio: size[side] / frame[side],
      given: given[edge],
      start: area[edge],
      length: area[side],
    }));
    native.reduce(pixels, across, down, isPreview, rgb);
  } else {
    for (let y = 0; y < height; y++) {
      const start = 3 * ((area.top - given.top + y) * pixels.width + area.left - given.left);
      rgb.set(new Uint8Array(pixels.rgb.buffer, pixels.rgb.byteOffset + start, 3 * width), 3 * width * y);
    }
  }
  return { rgb, width, height };
}
