/** 0 for what is only the rounding error of sums as large as `scale`. */
export function withoutRounding(value: number, scale: number): number {
  return Math.abs(value) < 1e-11 * scale ? 0 : value;
}
