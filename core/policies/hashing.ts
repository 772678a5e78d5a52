import { actionHash, probeRanks } from '../openwhisk/stock-hash';
import type { Random } from '../random';
import { Reads, type PlacementRequest, type Policy, type Scoring } from './policy';

/** OpenWhisk's own rule: the first probed invoker with a free slot, else any at random. */
export class Hashing implements Policy {
  readonly reads = Reads.Slots;

  constructor(private readonly random: Random) {}

  score({ action, candidates, pool }: PlacementRequest): Scoring {
    const hash = actionHash(action.caller, action.name);
    const ranks = probeRanks(hash, pool.length);
    // A pool is a run of consecutive ids; the blackbox pool does not begin at 0.
    const firstId = pool[0]!.id;
    return {
      scores: candidates.map((invoker) =>
        invoker.hasRoomFor(action)
          ? pool.length - ranks[invoker.id - firstId]!
          : -this.random.uniform(),
      ),
    };
  }
}
