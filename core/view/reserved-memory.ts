import type { InvokerState } from './invoker-state';

/** The share of the invokers' memory that calls in flight have reserved, from 0 to 1. */
export function reservedShareOf(invokers: readonly InvokerState[]): number {
  let [memoryMb, freeMb] = [0, 0];
  for (const invoker of invokers) {
    memoryMb += invoker.memoryMb;
    freeMb += Math.max(0, invoker.unreservedMb);
  }
  return memoryMb > 0 ? 1 - freeMb / memoryMb : 0;
}
