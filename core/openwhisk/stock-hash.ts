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

/** The numbers up to `poolSize` that are coprime with it and with each smaller one kept. */
export function stepSizes(poolSize: number): number[] {
  const steps: number[] = [];
  for (let step = 1; step <= poolSize; step++) {
    if (gcd(step, poolSize) === 1 && steps.every((kept) => gcd(kept, step) === 1)) steps.push(step);
  }
  return steps;
}

/** For each position in the pool, how many probes the stock balancer makes before it. */
export function probeRanks(hash: number, poolSize: number, steps: readonly number[]): number[] {
  const step = steps[hash % steps.length]!;
  const ranks = new Array<number>(poolSize);
  for (let probe = 0, position = hash % poolSize; probe < poolSize; probe++) {
    ranks[position] = probe;
    position = (position + step) % poolSize;
  }
  return ranks;
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}
