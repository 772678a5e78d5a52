import { actionHash, probeRanks } from '../openwhisk/stock-hash';
import type { Random } from '../../lib/random';
import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

/** OpenWhisk's own rule: the first probed invoker with a free slot, else any at random. */
export class Hashing implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates, pool }: PlacementRequest): Scoring {
    const hash = actionHash(action.caller, action.name);
    const ranks = probeRanks(hash, pool.length);
    let position = 0;
    return {
      scores: candidates.map((invoker) => {
        // Both lists are in order of id.
        while (pool[position]!.id < invoker.id) position++;
        return invoker.hasRoomFor(action) ? pool.length - ranks[position]! : -this.random.uniform();
      }),
    };
  }
}
