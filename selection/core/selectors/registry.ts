import { InputError } from '../../../lib/input-error';
import type { Random } from '../../../lib/random';
import { RecentMap } from '../../../lib/recent-map';
import { networkMsOf } from '../figures';
import { selectLikeMulambda } from './mulambda';
import { highest, type Selector } from './selector';
import { selectByExpectedScore } from './whiskrank';

const MAX_TURNS_KEPT = 1024;

export const DEFAULT_SELECTOR = 'whiskrank';

const SELECTORS: ReadonlyMap<string, (random: Random) => Selector> = new Map<
  string,
  (random: Random) => Selector
>([
  [DEFAULT_SELECTOR, () => selectByExpectedScore],
  ['mulambda', () => selectLikeMulambda],
  ['round-robin', roundRobin],
  ['random', (random) => (candidates) => candidates[random.index(candidates.length)]!],
  ['lowest-network-delay', () => nearest],
]);

export const SELECTOR_NAMES = [...SELECTORS.keys()];

export function resolveSelector(name: string): (random: Random) => Selector {
  const create = SELECTORS.get(name);
  if (create) return create;
  throw new InputError(`"${name}" is not a selector (${SELECTOR_NAMES.join(', ')})`);
}

/**
 * Each set of criteria has its own counter. With one counter, two kinds of request that alternate
 * would each skip variants.
 */
function roundRobin(): Selector {
  const turns = new RecentMap<number>(MAX_TURNS_KEPT);
  return (candidates, { task, input, output, minAccuracy }) => {
    const criteria = JSON.stringify([task, input, output, minAccuracy]);
    const turn = turns.get(criteria) ?? 0;
    turns.set(criteria, turn + 1);
    return candidates[turn % candidates.length]!;
  };
}

/**
 * The lowest network delay. Variants without a measurement come first, the least used of them
 * first, so that each gets one.
 */
const nearest: Selector = (candidates, { client }) =>
  highest(
    candidates,
    ({ figures }) => -(networkMsOf(figures, client) ?? -1 / (1 + figures.reports)),
  );
