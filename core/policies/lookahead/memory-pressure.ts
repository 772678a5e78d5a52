import { reservedShareOf } from '../../view/reserved-memory';
import type { PlacementRequest } from '../policy';

/** Chosen on training traces. Pressure fades only where a function has well over half of the calls. */
const OWN_SHARE_EXPONENT = 4;

/**
 * Roughly the chance that another function's call finds all memory reserved, if the cluster stays as
 * busy as it is. `ownShare` is this function's share of the calls in flight: where it fills the
 * cluster, its new container serves the very calls that would queue.
 */
export function memoryPressureOf(
  { peers, usableCount, action }: PlacementRequest,
  ownShare: number,
): number {
  let memoryMb = 0;
  for (const invoker of peers) memoryMb += invoker.memoryMb;
  const slots = (usableCount * memoryMb) / peers.length / action.memoryMb;
  // A large cluster can be fuller than a small one before calls queue. The exponent is from
  // Sakasegawa's approximation of a queue with many servers.
  const fullChance = reservedShareOf(peers) ** Math.sqrt(2 * (slots + 1));
  return fullChance * (1 - ownShare ** OWN_SHARE_EXPONENT);
}
