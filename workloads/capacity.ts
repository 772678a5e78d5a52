import type { Scenario } from './scenario';

const COLD_SHARE = 0.3;

/**
 * Estimates how long the calls would keep the cluster's scarcer resource, CPU or memory, fully in
 * use. `calls` holds the number of calls of each function.
 */
export function saturatedMs(
  { functions, invokers }: Pick<Scenario, 'functions' | 'invokers'>,
  calls: readonly number[],
): number {
  let coreMs = 0;
  let megabyteMs = 0;
  functions.forEach(({ runMs, createMs, initMs, threads, memoryMb }, index) => {
    const startMs = COLD_SHARE * (createMs + initMs);
    coreMs += calls[index]! * (runMs * threads + startMs);
    megabyteMs += calls[index]! * (runMs + startMs) * memoryMb;
  });
  let cores = 0;
  let memoryMb = 0;
  for (const group of invokers) {
    const upShare = group.outages ? 0.7 : 1;
    const ownCores = group.cores - 0.3 * Math.min(group.cores, group.outsideLoad?.cores ?? 0);
    cores += group.count * upShare * ownCores * group.speed;
    memoryMb += group.count * upShare * group.memoryMb;
  }
  // The memory counts twice, because idle containers take memory too.
  return Math.max(coreMs / cores, (2 * megabyteMs) / memoryMb);
}
