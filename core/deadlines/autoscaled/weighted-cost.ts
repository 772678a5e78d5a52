/** One value for each candidate; NaN where it is not known. */
export type Term = readonly [weight: number, values: readonly number[]];

/**
 * Each term runs from 0 for the lowest candidate to 1 for the highest. What is unknown is midway.
 */
export function weightedCosts(terms: readonly Term[]): number[] {
  const costs = terms[0]![1].map(() => 0);
  for (const [weight, values] of terms) {
    let [least, most] = [Infinity, -Infinity];
    for (const value of values) {
      if (value < least) least = value;
      if (value > most) most = value;
    }
    if (!(most > least)) continue;
    values.forEach((value, index) => {
      costs[index]! += weight * (Number.isNaN(value) ? 0.5 : (value - least) / (most - least));
    });
  }
  return costs;
}
