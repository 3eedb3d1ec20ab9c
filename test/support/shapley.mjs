import { range } from '../../dist/support/lists.js';

/** Every coalition of `players`, as a list of which are in it. Its place in the result is its bit mask. */
export function coalitions(players) {
  return range(2 ** players).map((mask) => range(players).map((player) => Boolean(mask & (1 << player))));
}

/** Shapley's formula, given the worth of each of `coalitions`. */
export function bruteForce(worths) {
  const players = Math.log2(worths.length);
  const factorial = (count) => (count < 2 ? 1 : count * factorial(count - 1));
  const values = range(players).map(() => 0);
  for (const [mask, members] of coalitions(players).entries()) {
    const size = members.filter(Boolean).length;
    for (const player of range(players).filter((player) => !members[player])) {
      const weight = (factorial(size) * factorial(players - size - 1)) / factorial(players);
      values[player] += weight * (worths[mask | (1 << player)] - worths[mask]);
    }
  }
  return values;
}

/** `score` gives a number for each of a list of rows, and `owners` is each column's player. */
export async function interventional(score, sample, background, owners = range(sample.length)) {
  const worths = [];
  for (const members of coalitions(Math.max(...owners) + 1)) {
    const rows = background.map((row) =>
      row.map((value, column) => (members[owners[column]] ? sample[column] : value)),
    );
    worths.push((await score(rows)).reduce((total, value) => total + value) / rows.length);
  }
  return bruteForce(worths);
}
