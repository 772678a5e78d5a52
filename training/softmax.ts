/** The logarithm of the softmax's denominator (FaaSRank's equation 4), safe from overflow. */
export function logSumExp(scores: ArrayLike<number>, start = 0, end = scores.length): number {
  let highest = -Infinity;
  for (let index = start; index < end; index++) highest = Math.max(highest, scores[index]!);
  let total = 0;
  for (let index = start; index < end; index++) total += Math.exp(scores[index]! - highest);
  return highest + Math.log(total);
}
