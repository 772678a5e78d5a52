import { Random } from '../lib/random';
import { sum } from '../lib/statistics';
import { azureFunctions } from './azure-functions';
import { saturatedMs } from './capacity';
import { logUniform, oneOf } from './draws';
import { scenarioSchema, type Scenario } from './scenario';
import type { TraceWindow, WindowShape } from './window-pool';
import type { FunctionSpec, Workload } from './workload';
import { arrivalsOf } from './workload-source';

export const RANDOMISED_SHAPE: WindowShape = { minutes: 60, maxCalls: 200 };
const CALLS = { min: 150, max: 450 };
const MAX_DRAWS = 200;

type Kind = keyof typeof KINDS;
/**
 * How often each kind of function is drawn, on how many invokers, and how busy they are. Most
 * contend for CPU, where a choice matters most. The last two fill the memory, so that calls queue.
 */
const KINDS = {
  parallel: { weight: 14, invokers: [5, 13], busyShare: [0.4, 1.15] },
  mixed: { weight: 1, invokers: [4, 13], busyShare: [0.35, 1.05] },
  single: { weight: 1, invokers: [4, 13], busyShare: [0.35, 1.05] },
  azure: { weight: 1, invokers: [3, 5], busyShare: [0.7, 2.5] },
  sleeping: { weight: 3, invokers: [3, 7], busyShare: [0.6, 1.25] },
} as const;
const WEIGHTED_KINDS = Object.entries(KINDS).flatMap(([kind, { weight }]) =>
  Array<Kind>(weight).fill(kind as Kind),
);

/**
 * Draws a burst of heavy functions on a small, empty cluster.
 */
export function drawRandomised(
  windows: readonly TraceWindow[],
  random: Random,
): { scenario: Scenario; workload: Workload } {
  const kind = oneOf(random, WEIGHTED_KINDS);
  const { invokers, busyShare } = KINDS[kind];
  const count = invokers[0] + random.index(invokers[1] - invokers[0] + 1);
  const cores = kind === 'sleeping' ? logUniform(random, 0.25, 1.2) : oneOf(random, [4, 8, 8, 16]);
  const functions = drawFunctions(kind, cores, random);
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'randomised',
    invokers: drawInvokers(count, cores, random),
    functions,
    traffic: { windowMinutes: RANDOMISED_SHAPE.minutes, msPerMinute: 1000, calls: CALLS },
    platform: { timingRecords: random.uniform() > 0.05, startingProfiles: random.uniform() > 0.15 },
  });
  const chosen = drawWindows(windows, functions.length, random);
  const calls = chosen.map((window) => window.calls);
  const load = busyShare[0] + (busyShare[1] - busyShare[0]) * random.uniform();
  const minuteMs = saturatedMs(scenario, calls) / load / RANDOMISED_SHAPE.minutes;
  return { scenario, workload: { functions, arrivals: arrivalsOf(chosen, minuteMs, random) } };
}

function drawFunctions(kind: Kind, cores: number, random: Random): FunctionSpec[] {
  const variation = logUniform(random, 0.08, 0.3);
  if (kind === 'azure') {
    const traits = { createMs: logUniform(random, 400, 1000), initMs: 300, threads: 1, variation };
    return azureFunctions(20 + random.index(30), traits, random);
  }
  const startScale =
    kind === 'sleeping' ? logUniform(random, 0.15, 0.5) : logUniform(random, 0.6, 1.4);
  const threadsOf = {
    parallel: () => cores,
    mixed: () => oneOf(random, [0, 1, 2, cores / 2, cores]),
    single: () => 1,
    sleeping: () => 0,
  }[kind];
  return Array.from({ length: 6 + random.index(9) }, (_, index) => ({
    name: `f${index}`,
    memoryMb: oneOf(random, [128, 256, 256, 256, 512, 512, 512, 512]),
    runMs: (kind === 'sleeping' ? 8000 : 4000) * random.uniform() ** 1.3 + 50,
    createMs: startScale * logUniform(random, 350, 2000),
    initMs: startScale * logUniform(random, 1200, 5000),
    threads: threadsOf(),
    variation,
  }));
}

function drawInvokers(count: number, cores: number, random: Random): object[] {
  const base = { cores, memoryMb: oneOf(random, [1536, 2048, 2048, 2048, 3072]) };
  const spell = (min: number, max: number): object => {
    const meanOnMs = logUniform(random, min, max);
    return { meanOnMs, meanOffMs: meanOnMs * logUniform(random, 1, 4) };
  };
  const some = (share: number): number => Math.max(1, Math.round(share * count));
  const luck = random.uniform();
  if (luck < 0.32) {
    // In half of the clusters the larger machines are also the faster ones, as with generations of
    // hardware.
    const likeness = random.index(2);
    return [0.25, 0.35, 0.4].map((share) => {
      const size = oneOf(random, [0.5, 1, 2]);
      const memoryMb = 2048 * (likeness ? size : oneOf(random, [0.5, 1, 2]));
      const speed = likeness
        ? size ** 0.5 * logUniform(random, 0.75, 1.3)
        : logUniform(random, 0.5, 1.8);
      return { count: some(share), cores: cores * size, memoryMb, speed };
    });
  }
  if (luck < 0.6) {
    const outsideLoad = { cores: cores * logUniform(random, 0.5, 1), ...spell(6000, 40_000) };
    return [{ ...base, count, outsideLoad }];
  }
  if (luck < 0.63) {
    const outages = { status: oneOf(random, ['down', 'unhealthy']), ...spell(2000, 15_000) };
    return [
      { ...base, count: some(0.6) },
      { ...base, count: some(0.4), outages },
    ];
  }
  if (luck < 0.68) {
    return [
      { ...base, count: some(0.5), collector: random.uniform() < 0.5 },
      { ...base, count: some(0.5), collector: false },
    ];
  }
  return [{ ...base, count }];
}

/**
 * Returns the first draw whose number of calls is in the range, or else the one that came nearest.
 */
export function drawWindows(
  pool: readonly TraceWindow[],
  count: number,
  random: Random,
): TraceWindow[] {
  let best: TraceWindow[] = [];
  let bestMiss = Infinity;
  for (let draw = 0; draw < MAX_DRAWS && bestMiss > 0; draw++) {
    const windows = Array.from({ length: count }, () => oneOf(random, pool));
    const calls = sum(windows.map((window) => window.calls));
    const miss = Math.max(0, CALLS.min - calls, calls - CALLS.max);
    if (miss < bestMiss) [best, bestMiss] = [windows, miss];
  }
  return best;
}
