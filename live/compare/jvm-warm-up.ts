import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import type { FunctionSpec } from '../../workloads/workload';
import type { Plan } from '../replay/plan';

const CALLS = 300;
const MEMORY_MB = 128;
/** At twice this rate, FPC's cold JVMs fall behind on 2 cores, and it starts ever more containers. */
const CALL_INTERVAL_MS = 160;
/** Enough for hashing to reach nearly every invoker of a small testbed. */
const FUNCTIONS = 8;
/** The first calls come slowly, or each would start a container while the others wait for theirs. */
const FIRST_CALL_INTERVAL_MS = 1000;

/** Calls that do nothing, so that no scheduler is measured on JVMs that are colder than another's. */
export function planJvmWarmUp({ invokers }: Scenario): Plan {
  const totalMb = sum(invokers.map(({ count, memoryMb }) => count * memoryMb));
  // At most half of the memory, so that none of them is evicted.
  const length = Math.max(1, Math.min(FUNCTIONS, Math.floor(totalMb / (2 * MEMORY_MB))));
  const specs = Array.from({ length }, (_, index): FunctionSpec => {
    const times = { runMs: 1, createMs: 0, initMs: 1, threads: 0, variation: 0 };
    return { name: `_warm-up-${index}`, memoryMb: MEMORY_MB, ...times };
  });
  const startMs = (length + 1) * FIRST_CALL_INTERVAL_MS;
  const calls = [
    ...specs.map((spec, index) => ({ atMs: index * FIRST_CALL_INTERVAL_MS, spec, factor: 1 })),
    ...Array.from({ length: CALLS }, (_, index) => {
      return { atMs: startMs + index * CALL_INTERVAL_MS, spec: specs[index % length]!, factor: 1 };
    }),
  ];
  return { calls, warmUpMs: 0, durationMs: startMs + CALLS * CALL_INTERVAL_MS };
}
