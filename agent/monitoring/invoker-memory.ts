import type { InvokerView } from '../../core/view/invoker-view';

export const MEMORY_STATES = ['busy', 'idle', 'free'] as const;
export type MemoryMb = Record<(typeof MEMORY_STATES)[number], number>;

/** A container that is starting is busy, and a stem cell is idle. */
export function memoryMbOf({ containers, memoryMb, poolMb }: InvokerView): MemoryMb {
  let [busy, idle] = [0, memoryMb - poolMb];
  for (const { activeCalls, action } of containers) {
    if (activeCalls > 0) busy += action.memoryMb;
    else idle += action.memoryMb;
  }
  // OpenWhisk's pool can exceed its memory for a while.
  return { busy, idle, free: Math.max(0, memoryMb - busy - idle) };
}
