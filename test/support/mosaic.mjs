import { range } from '../../dist/support/lists.js';

/** Wavy patches, each of one colour in 0..1 under uniform noise. test/oracle/superpixels.py makes the same. */
export function simulatedMosaic({ width, height, channels, patches, noise }) {
  let state = 1;
  const draw = () => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state / 2 ** 31;
  };
  const seeds = range(patches).map(() => range(2 + channels).map(draw));
  const [data, truth] = [new Float32Array(width * height * channels), new Uint32Array(width * height)];
  for (let pixel = 0; pixel < truth.length; pixel++) {
    const [row, column] = [Math.floor(pixel / width), pixel % width];
    const [y, x] = [row + 3 * Math.sin(column / 7), column + 3 * Math.sin(row / 9)];
    const distances = seeds.map((seed) => (seed[0] * height - y) ** 2 + (seed[1] * width - x) ** 2);
    truth[pixel] = distances.indexOf(Math.min(...distances));
    for (let channel = 0; channel < channels; channel++)
      data[pixel * channels + channel] = seeds[truth[pixel]][2 + channel] + noise * (draw() - 0.5);
  }
  return { image: { data, width, height, channels }, truth };
}

/** The share of side-by-side pairs of pixels in different patches that `labels` also tells apart. */
export function boundaryRecall(labels, truth, width) {
  let [pairs, found] = [0, 0];
  for (let pixel = 0; pixel < truth.length; pixel++) {
    for (const other of (pixel + 1) % width > 0 ? [pixel + 1, pixel + width] : [pixel + width]) {
      if (other >= truth.length || truth[pixel] === truth[other]) continue;
      pairs++;
      found += labels[pixel] !== labels[other];
    }
  }
  return found / pairs;
}
