import { TRAVEL_MS } from '../../core/policies/lookahead/container-value';
import type { Random } from '../../lib/random';
import { sum } from '../../lib/statistics';
import { logUniform, oneOf } from '../draws';
import { scenarioSchema, type Scenario } from '../scenario';
import { aloneMs } from '../warm-run';
import type { TraceWindow } from '../window-pool';
import type { Arrival, FunctionSpec, Workload } from '../workload';
import { drawInvokers, drawPlatform } from './clusters';
import type { Size } from './size';

const RUN_MS = { min: 1, max: 180_000 };
const MAX_CALLS_PER_MS = 0.4;
const MIN_CALLS_PER_MS = 1 / 3_600_000;

/**
 * A cluster as a user might describe it: some machines, some functions, and how busy they are. Warm
 * calls alone never overload it, though their start-ups may.
 */
export function drawDescribed(
  windows: readonly TraceWindow[],
  size: Size,
  random: Random,
): { scenario: Scenario; workload: Workload } {
  const invokers = drawInvokers(random);
  const functions = drawFunctions(invokers[0]!.cores, random);
  const traffic = { windowMinutes: 1, msPerMinute: 60_000, calls: { min: 1, max: size.calls } };
  const document = { version: 1, name: 'described', invokers, functions, traffic };
  const rates = drawCallsPerMs(scenarioSchema.parse(document), random);
  const durationMs = Math.min(size.durationMs, size.calls / sum(rates));
  const isSteady = random.uniform() < 0.5;
  const arrivals = rates
    .flatMap((callsPerMs, functionIndex) => {
      const window = isSteady ? undefined : oneOf(random, windows);
      const timesMs = drawTimesMs(callsPerMs * durationMs, durationMs, window, random);
      return timesMs.map((atMs): Arrival => ({ atMs, functionIndex }));
    })
    .sort((a, b) => a.atMs - b.atMs);
  const isWarm = random.uniform() < 0.6 && size.hasWarmUp;
  const warmUpMs = isWarm ? arrivals[Math.floor(arrivals.length / 3)]!.atMs : 0;
  const platform = drawPlatform(random, durationMs, functions.length);
  const scenario = scenarioSchema.parse({ ...document, platform });
  return { scenario, workload: { functions, arrivals, warmUpMs } };
}

function drawFunctions(cores: number, random: Random): FunctionSpec[] {
  const typicalRunMs = logUniform(random, 5, 20_000);
  const typicalInitMs = logUniform(random, 60, 2500);
  const createMs = logUniform(random, 300, 1000);
  const computeShare = Math.min(1, 1.3 * random.uniform());
  const threadCounts = random.uniform() < 0.25 ? [1, Math.min(2, cores), Math.min(8, cores)] : [1];
  const sizesMb = oneOf(random, [[256], [128, 256, 256, 512], [128, 256, 256, 512, 512, 1024]]);
  const variation = logUniform(random, 0.05, 1);
  const concurrency = random.uniform() < 0.08 ? 8 : 1;
  return Array.from({ length: Math.round(logUniform(random, 1, 150)) }, (_, index) => {
    const runMs = typicalRunMs * Math.exp(1.2 * random.normal());
    const threads = random.uniform() < computeShare ? oneOf(random, threadCounts) : 0;
    return {
      name: `f${index}`,
      memoryMb: oneOf(random, sizesMb),
      runMs: Math.min(RUN_MS.max, Math.max(RUN_MS.min, runMs)),
      createMs: createMs * logUniform(random, 0.8, 1.25),
      initMs: typicalInitMs * logUniform(random, 0.4, 2.5),
      threads,
      variation,
      startVariation: 0.15,
      concurrency: threads === 0 ? concurrency : 1,
    };
  });
}

/** Popularity follows Zipf's law, and the total keeps a drawn share of the scarcer resource busy. */
function drawCallsPerMs({ functions, invokers }: Scenario, random: Random): number[] {
  const skew = 1.5 * random.uniform();
  const weights = functions.map((_, rank) => (rank + 1) ** -skew);
  const lasting = invokers.filter(({ outages }) => !outages);
  const cores = sum(
    lasting.map(({ count, cores, speed, outsideLoad }) => {
      return count * speed * (cores - (outsideLoad?.cores ?? 0) / 2);
    }),
  );
  const memoryMb = sum(lasting.map((group) => group.count * group.memoryMb));
  const total = (each: (spec: FunctionSpec) => number): number =>
    sum(functions.map((spec, index) => weights[index]! * each(spec)));
  const fullLoad = Math.max(
    total(({ runMs, threads }) => runMs * threads) / cores,
    total((spec) => (aloneMs(spec, invokers[0]!) + TRAVEL_MS) * spec.memoryMb) / memoryMb,
  );
  const unit = Math.min(logUniform(random, 0.03, 0.8) / fullLoad, MAX_CALLS_PER_MS / sum(weights));
  return weights.map((weight) => Math.max(MIN_CALLS_PER_MS, unit * weight));
}

/**
 * At least one call. With a window, half of them follow its shape: all would put a whole hour's
 * calls into one minute where the window has only one.
 */
function drawTimesMs(
  meanCalls: number,
  durationMs: number,
  window: TraceWindow | undefined,
  random: Random,
): number[] {
  const minutes = [...(window?.callsByMinute ?? [])].flatMap((calls, minute) =>
    Array<number>(calls).fill(minute),
  );
  const shapedShare = Math.min(0.5, minutes.length / 20);
  return Array.from({ length: Math.max(1, Math.floor(meanCalls + random.uniform())) }, () => {
    if (random.uniform() >= shapedShare) return durationMs * random.uniform();
    return (
      (durationMs * (oneOf(random, minutes) + random.uniform())) / window!.callsByMinute.length
    );
  });
}
