import { range } from '../dist/support/lists.js';
import { normal, seeded } from '../dist/support/random.js';

/** Smooth bands with noise. Each class deepens its own band a little. */
export function simulatedSpectra(rows, cols, classes = 3) {
  const random = seeded(1);
  const data = new Float64Array(rows * cols);
  const y = Float64Array.from({ length: rows }, (_, row) => row % classes);
  const bands = Array.from({ length: 12 }, (_, peak) =>
    Float64Array.from({ length: cols }, (_, band) => Math.exp(-((((12 * band) / cols - peak - 0.5) * 1.5) ** 2))),
  );
  for (let row = 0; row < rows; row++) {
    const depths = bands.map(
      (_, peak) => 0.3 + 0.1 * Math.sin(2 * peak) + 0.03 * normal(random) + 0.05 * (peak === 2 * y[row]),
    );
    for (let band = 0; band < cols; band++) {
      data[row * cols + band] = depths.reduce(
        (value, depth, peak) => value + depth * bands[peak][band],
        0.004 * normal(random),
      );
    }
  }
  return { x: { data, rows, cols }, y };
}

/** Correlated, unit-variance features of overlapping grades, as a CNN's are. */
export function simulatedFeatures(rows, cols, classes = 3) {
  const random = seeded(2);
  const y = Float64Array.from(range(rows), (row) => row % classes);
  const loadings = range(cols).map(() => range(20).map(() => normal(random) / 5));
  const data = [...y].flatMap((grade) => {
    const factors = range(20).map((factor) => normal(random) + (factor < 2 ? 1.5 * (grade - (classes - 1) / 2) : 0));
    return loadings.map((weights) =>
      weights.reduce((value, weight, factor) => value + weight * factors[factor], 0.4 * normal(random)),
    );
  });
  return { x: { data: Float64Array.from(data), rows, cols }, y };
}
