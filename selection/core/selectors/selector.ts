import type { Candidate } from '../candidate';
import type { SelectionRequest } from '../messages';

/** Picks one of the candidates that met the hard criteria. The list is never empty. */
export type Selector = (candidates: readonly Candidate[], request: SelectionRequest) => Candidate;

/** The item with the highest score; of several, the first. */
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
