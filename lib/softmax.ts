import type { Random } from './random';

/** The logarithm of the softmax's denominator (FaaSRank's equation 4), safe from overflow. */
export function logSumExp(scores: readonly number[]): number {
  let highest = -Infinity;
  for (const score of scores) highest = Math.max(highest, score);
  let total = 0;
  for (const score of scores) total += Math.exp(score - highest);
  return highest + Math.log(total);
}

/** `logSumExp` of 0 and `value`. */
export function softplus(value: number): number {
  return Math.max(0, value) + Math.log1p(Math.exp(-Math.abs(value)));
}

/** The highest of the results is a draw from the softmax of `scores`. */
export function withGumbelNoise(scores: readonly number[], random: Random): number[] {
  return scores.map((score) => score - Math.log(-Math.log(random.uniform())));
}
