import { simulatedRecords } from '../../benchmarks/support/simulated-records';
import { HEURISTICS } from '../../core/registry/policies';
import { Random } from '../../lib/random';
import { scenarioSchema } from '../../workloads/scenario';

export { HISTORY_START_MS } from '../../benchmarks/support/simulated-records';

/** `perSecond` is how often it is called, at random times. */
export function aFunction(name: string, perSecond: number, overrides = {}) {
  const times = { runMs: 200, createMs: 600, initMs: 100, threads: 0, startVariation: 0.1 };
  return {
    name,
    action: `shop/${name}`,
    caller: 'shop',
    memoryMb: 256,
    ...times,
    perSecond,
    ...overrides,
  };
}

/**
 * The records that a simulated cluster would store, so that a test knows the truth behind them.
 * `change` gives what happens to a call that arrives at that time. The load rises over `rampSeconds`,
 * which keeps a cold cluster from drowning in start-ups.
 */
export async function simulatedHistory(
  {
    invokers,
    functions,
    platform = {},
    seconds = 240,
    rampSeconds = 0,
    change = (() => ({})) as (atMs: number) => object,
  },
  policy = 'hashing',
) {
  const random = new Random('history');
  const arrivals = functions
    .flatMap(({ perSecond }, functionIndex) =>
      Array.from({ length: Math.round(perSecond * seconds) }, () => {
        const second = (seconds - rampSeconds / 2) * random.uniform();
        const isRamping = second < rampSeconds / 2;
        const atMs =
          1000 * (isRamping ? Math.sqrt(2 * second * rampSeconds) : second + rampSeconds / 2);
        return { atMs, functionIndex, ...change(atMs) };
      }),
    )
    .sort((a, b) => a.atMs - b.atMs);
  const cluster = scenarioSchema.parse({
    ...{ version: 1, name: 'truth', invokers: [invokers], platform },
    functions: functions.map((spec) =>
      Object.fromEntries(Object.entries(spec).filter(([key]) => key !== 'perSecond')),
    ),
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
  });
  return simulatedRecords({
    cluster,
    workload: { functions: cluster.functions, arrivals },
    policy: HEURISTICS.find(({ name }) => name === policy).create(random),
    random,
  });
}

export function figuresOf(records) {
  const totalMs = records.reduce((ms, one) => ms + one.annotations.waitTime + one.duration, 0);
  const cold = records.filter(({ annotations }) => annotations.initTime !== undefined);
  return { meanFctMs: totalMs / records.length, coldStartRate: cold.length / records.length };
}
