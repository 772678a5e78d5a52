import type { PlacementRequest } from '../policy';

/**
 * Roughly the chance that a call finds all memory reserved, if the cluster stays as busy as it is. A
 * large cluster can be fuller than a small one before calls queue. The exponent is from Sakasegawa's
 * approximation of a queue with many servers.
 */
export function memoryPressureOf({ peers, usableCount, action }: PlacementRequest): number {
  let [memoryMb, freeMb] = [0, 0];
  for (const invoker of peers) {
    memoryMb += invoker.memoryMb;
    freeMb += Math.max(0, invoker.unreservedMb);
  }
  if (memoryMb === 0) return 0;
  const slots = (usableCount * memoryMb) / peers.length / action.memoryMb;
  return (1 - freeMb / memoryMb) ** Math.sqrt(2 * (slots + 1));
}
