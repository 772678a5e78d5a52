import type { Action } from '../protocol/controller-messages';

const MAX_PROBES = 64;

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

/** The order in which the stock balancer tries the invokers of one pool, for any action. */
export class ProbeOrder<Invoker> {
  private readonly steps: readonly number[];

  constructor(private readonly pool: readonly Invoker[]) {
    this.steps = stepSizes(pool.length);
  }

  /** For each position in the pool, how many probes are made before it. */
  ranksFor(action: Action): number[] {
    const { length } = this.pool;
    const hash = actionHash(action.caller, action.name);
    const step = this.steps[hash % this.steps.length]!;
    const ranks = new Array<number>(length);
    for (let probe = 0, position = hash % length; probe < length; probe++) {
      ranks[position] = probe;
      position = (position + step) % length;
    }
    return ranks;
  }

  /** The first invoker that `accepts` takes, if it is among the first few that are tried. */
  first(action: Action, accepts: (invoker: Invoker) => boolean): Invoker | undefined {
    const { pool, steps } = this;
    const hash = actionHash(action.caller, action.name);
    const step = steps[hash % steps.length]!;
    for (let probe = 0; probe < Math.min(pool.length, MAX_PROBES); probe++) {
      const invoker = pool[(hash + probe * step) % pool.length]!;
      if (accepts(invoker)) return invoker;
    }
    return undefined;
  }
}
