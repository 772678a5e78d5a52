import type { Action } from '../protocol/controller-messages';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-view';

const MAX_PROBES = 64;
const MAX_POOL_SIZES = 16;
const stepsByPoolSize = new Map<number, number[]>();

/** Java's `String.hashCode`. */
export function javaStringHash(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  return hash;
}

/** For a XOR of exactly -2^31 the stock balancer can throw; this gives 2^31. */
export function actionHash(caller: string, actionName: string): number {
  return Math.abs(javaStringHash(caller) ^ javaStringHash(actionName));
}

/**
 * The numbers up to `poolSize` that are coprime with it and with each smaller one kept, which are
 * 1 and the primes that do not divide it.
 */
export function stepSizes(poolSize: number): number[] {
  const isComposite = new Uint8Array(poolSize + 1);
  const steps = [1];
  for (let step = 2; step <= poolSize; step++) {
    if (isComposite[step]) continue;
    if (poolSize % step !== 0) steps.push(step);
    for (let multiple = step * step; multiple <= poolSize; multiple += step) {
      isComposite[multiple] = 1;
    }
  }
  return steps;
}

function stepOf(hash: number, poolSize: number): number {
  let steps = stepsByPoolSize.get(poolSize);
  if (!steps) {
    if (stepsByPoolSize.size >= MAX_POOL_SIZES) stepsByPoolSize.clear();
    stepsByPoolSize.set(poolSize, (steps = stepSizes(poolSize)));
  }
  return steps[hash % steps.length]!;
}

/** For each position in the pool, how many probes the stock balancer makes before it. */
export function probeRanks(hash: number, poolSize: number): number[] {
  const step = stepOf(hash, poolSize);
  const ranks = new Array<number>(poolSize);
  for (let probe = 0, position = hash % poolSize; probe < poolSize; probe++) {
    ranks[position] = probe;
    position = (position + step) % poolSize;
  }
  return ranks;
}

/** The stock balancer's choice if its first probes find room; else an invoker that is as full. */
export function stockChoice(action: Action, group: InvokerGroup): InvokerState {
  const { members, usable, usableById } = group;
  const hasRoom = (on: InvokerState): boolean => usableById.has(on.id) && on.hasRoomFor(action);
  return (
    firstProbed(action, members, hasRoom) ??
    usable[actionHash(action.caller, action.name) % usable.length]!
  );
}

/** The first invoker that `accepts` takes, in the order in which the stock balancer tries them. */
export function firstProbed<Invoker>(
  action: Action,
  pool: readonly Invoker[],
  accepts: (invoker: Invoker) => boolean,
): Invoker | undefined {
  const hash = actionHash(action.caller, action.name);
  const step = stepOf(hash, pool.length);
  for (let probe = 0; probe < Math.min(pool.length, MAX_PROBES); probe++) {
    const invoker = pool[(hash + probe * step) % pool.length]!;
    if (accepts(invoker)) return invoker;
  }
  return undefined;
}
