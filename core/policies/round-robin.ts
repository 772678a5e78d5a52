import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

/** Each call goes to the next usable invoker after the last one chosen. */
export class RoundRobin implements Policy {
  readonly reads = Reads.Slots;
  /** One turn for each pool, or blackbox calls would keep resetting the other's. */
  private readonly lastId = { managed: -1, blackbox: -1 };

  score({ action, candidates }: PlacementRequest): Scoring {
    const pool = action.blackbox ? 'blackbox' : 'managed';
    const following = candidates.findIndex(({ id }) => id > this.lastId[pool]);
    const next = Math.max(0, following);
    this.lastId[pool] = candidates[next]!.id;
    const count = candidates.length;
    return { scores: candidates.map((_, index) => count - ((index - next + count) % count)) };
  }
}

export const roundRobin = defineRule({ name: 'round-robin', create: () => new RoundRobin() });
