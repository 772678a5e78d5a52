import { Random } from '../core/random';
import { sum } from '../core/statistics';
import { azureFunctions } from './azure-functions';
import { scenarioSchema, type Scenario } from './scenario';
import type { TraceWindow, WindowShape } from './window-pool';
import type { FunctionSpec, Workload } from './workload';
import { arrivalsOf } from './workload-source';

export const RANDOMISED_SHAPE: WindowShape = { minutes: 60, maxCalls: 200 };
const CALLS = { min: 150, max: 450 };
const MAX_DRAWS = 200;

type Kind = 'parallel' | 'mixed' | 'single' | 'azure' | 'sleeping';
/** Weighted towards functions that contend for CPU, where a choice matters most. */
const KINDS: readonly Kind[] = [
  ...Array<Kind>(6).fill('parallel'),
  ...(['mixed', 'single', 'azure', 'sleeping'] as const),
];

/** A cluster, functions and a load that no scenario has: what the `whiskrank` preset trains on. */
export function drawRandomised(
  windows: readonly TraceWindow[],
  random: Random,
): { scenario: Scenario; workload: Workload } {
  const kind = oneOf(random, KINDS);
  const cores = kind === 'sleeping' ? between(random, 0.3, 2) : oneOf(random, [4, 8, 8, 16]);
  const functions = drawFunctions(kind, cores, random);
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'randomised',
    invokers: drawInvokers(cores, random),
    functions,
    traffic: { windowMinutes: RANDOMISED_SHAPE.minutes, msPerMinute: 1000, calls: CALLS },
    platform: { timingRecords: random.uniform() > 0.05 },
  });
  const chosen = drawWindows(windows, functions.length, random);
  const minuteMs = durationMsOf(scenario, chosen, random) / RANDOMISED_SHAPE.minutes;
  return { scenario, workload: { functions, arrivals: arrivalsOf(chosen, minuteMs, random) } };
}

function drawFunctions(kind: Kind, cores: number, random: Random): FunctionSpec[] {
  const variation = between(random, 0.08, 0.3);
  if (kind === 'azure') {
    const traits = { createMs: between(random, 400, 1000), initMs: 300, threads: 1, variation };
    return azureFunctions(20 + random.index(30), traits, random);
  }
  const startScale = kind === 'sleeping' ? between(random, 0.15, 0.5) : between(random, 0.6, 1.4);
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
    createMs: startScale * between(random, 350, 2000),
    initMs: startScale * between(random, 1200, 5000),
    threads: threadsOf(),
    variation,
  }));
}

function drawInvokers(cores: number, random: Random): object[] {
  const count = 4 + random.index(10);
  const base = { cores, memoryMb: oneOf(random, [1536, 2048, 2048, 2048, 3072]) };
  const spell = (min: number, max: number): object => {
    const meanOnMs = between(random, min, max);
    return { meanOnMs, meanOffMs: meanOnMs * between(random, 1, 4) };
  };
  const some = (share: number): number => Math.max(1, Math.round(share * count));
  const luck = random.uniform();
  if (luck < 0.18) {
    return [0.25, 0.35, 0.4].map((share) => ({
      count: some(share),
      cores: cores * oneOf(random, [0.5, 1, 2]),
      memoryMb: oneOf(random, [1024, 2048, 4096]),
      speed: between(random, 0.5, 1.8),
    }));
  }
  if (luck < 0.36) {
    const outsideLoad = { cores: cores * between(random, 0.4, 1), ...spell(6000, 40_000) };
    return [{ ...base, count, outsideLoad }];
  }
  if (luck < 0.42) {
    const outages = { status: oneOf(random, ['down', 'unhealthy']), ...spell(2000, 15_000) };
    return [
      { ...base, count: some(0.6) },
      { ...base, count: some(0.4), outages },
    ];
  }
  if (luck < 0.5) {
    return [
      { ...base, count: some(0.5), collector: random.uniform() < 0.5 },
      { ...base, count: some(0.5), collector: false },
    ];
  }
  return [{ ...base, count }];
}

/** The draw whose calls are nearest to the range; the first that is inside it. */
function drawWindows(pool: readonly TraceWindow[], count: number, random: Random): TraceWindow[] {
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

/** So long that the scarcer of CPU and memory is from a third to all in use, with some calls cold. */
function durationMsOf(scenario: Scenario, windows: TraceWindow[], random: Random): number {
  const coldShare = 0.3;
  let coreMs = 0;
  let megabyteMs = 0;
  scenario.functions.forEach(({ runMs, createMs, initMs, threads, memoryMb }, index) => {
    const startMs = coldShare * (createMs + initMs);
    coreMs += windows[index]!.calls * (runMs * threads + startMs);
    megabyteMs += windows[index]!.calls * (runMs + startMs) * memoryMb;
  });
  let cores = 0;
  let memoryMb = 0;
  for (const group of scenario.invokers) {
    const upShare = group.outages ? 0.7 : 1;
    const ownCores = group.cores - 0.3 * (group.outsideLoad?.cores ?? 0);
    cores += group.count * upShare * ownCores * group.speed;
    memoryMb += group.count * upShare * group.memoryMb;
  }
  const busyShare = 0.35 + 0.7 * random.uniform();
  return Math.max(coreMs / cores, (2 * megabyteMs) / memoryMb) / busyShare;
}

function oneOf<Item>(random: Random, items: readonly Item[]): Item {
  return items[random.index(items.length)]!;
}

/** Log-uniform. */
function between(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}
