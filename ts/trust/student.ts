/** Student's t at the tail where the normal distribution has `z`, by Fisher's series (Abramowitz and Stegun, 26.7.5). */
export function studentT(z: number, freedom: number): number {
  const terms = [
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
  ];
  return terms.reduce((t, term, place) => t + term / freedom ** (place + 1), z);
}
