import type { Candidate } from '../candidate';
import type { Ask } from '../messages';

/** Picks one of those that met the hard criteria. There is always one. */
export type Selector = (candidates: readonly Candidate[], ask: Ask) => Candidate;

/** The first of the best. */
export function highest<Item>(items: readonly Item[], scoreOf: (item: Item) => number): Item {
  let best: Item = items[0]!;
  let bestScore = -Infinity;
  for (const item of items) {
    const score = scoreOf(item);
    if (score <= bestScore) continue;
    best = item;
    bestScore = score;
  }
  return best;
}
