import type { Member } from './fitted.js';

/** Each row's softmax of `sharpness * scores`. */
export function probabilities(scores: Float64Array, classes: number, sharpness: number): Float64Array {
  const out = new Float64Array(scores.length);
  for (let start = 0; start < scores.length; start += classes) {
    const end = start + classes;
    let [top, total] = [-Infinity, 0];
    for (let cell = start; cell < end; cell++) top = Math.max(top, scores[cell]);
    for (let cell = start; cell < end; cell++) {
      out[cell] = Math.exp(sharpness * (scores[cell] - top));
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
  const answers = new Float64Array(scores[0].length);
  for (const [index, { weight, sharpness }] of members.entries()) {
    const own = classes > 0 ? probabilities(scores[index], classes, sharpness) : scores[index];
    for (let cell = 0; cell < answers.length; cell++) answers[cell] += weight * own[cell];
  }
  return answers;
}

export function meanAnswer(answers: readonly Float64Array[]): Float64Array {
  return combine(
    answers.map(() => ({ weight: 1 / answers.length, sharpness: 1 })),
    answers,
    0,
  );
}
