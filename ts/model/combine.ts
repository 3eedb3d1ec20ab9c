import type { Member } from './fitted.js';

/** Each row's softmax of `sharpness * scores`. */
export function probabilities(scores: Float64Array, classes: number, sharpness: number): Float64Array {
  const out = new Float64Array(scores.length);
  for (let start = 0; start < scores.length; start += classes) {
    const end = start + classes;
    let [top, total] = [-Infinity, 0];
    for (let cell = start; cell < end; cell++) top = Math.max(top, scores[cell]);
    for (let cell = start; cell < end; cell++) {
      const gap = sharpness * (scores[cell] - top);
      out[cell] = gap === 0 ? 1 : Math.exp(gap);
      total += out[cell];
    }
    for (let cell = start; cell < end; cell++) out[cell] /= total;
  }
  return out;
}

/** The weighted mean of the members' probabilities, or of their numbers when `classes` is 0. */
export function combine(
  members: readonly Pick<Member, 'weight' | 'sharpness'>[],
  scores: readonly Float64Array[],
  classes: number,
): Float64Array {
  const answers =
    classes > 0 ? scores.map((own, index) => probabilities(own, classes, members[index].sharpness)) : scores;
  return weightedSum(answers, (index) => members[index].weight);
}

export function weightedSum(answers: readonly Float64Array[], weightOf: (index: number) => number): Float64Array {
  const total = new Float64Array(answers[0].length);
  for (let index = 0; index < answers.length; index++) {
    const [own, weight] = [answers[index], weightOf(index)];
    for (let cell = 0; cell < total.length; cell++) total[cell] += weight * own[cell];
  }
  return total;
}

export function meanAnswer(answers: readonly Float64Array[]): Float64Array {
  return weightedSum(answers, () => 1 / answers.length);
}

/** For each of `count` groups, the mean of its rows' scores. `of` gives each row's group; a row that starts with NaN is passed over. */
export function groupMeans(scores: Float64Array, of: Uint32Array, count: number, width: number): Float64Array {
  const [means, sizes] = [new Float64Array(count * width), new Uint32Array(count)];
  for (let row = 0; row < of.length; row++) {
    if (Number.isNaN(scores[row * width])) continue;
    sizes[of[row]]++;
    for (let place = 0; place < width; place++) means[of[row] * width + place] += scores[row * width + place];
  }
  return means.map((total, cell) => total / sizes[Math.floor(cell / width)]);
}
