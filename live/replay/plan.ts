import { InputError } from '../../lib/input-error';
import { logDeviationOf, Random } from '../../lib/random';
import { oneOf } from '../../workloads/draws';
import type { Scenario } from '../../workloads/scenario';
import type { Arrival, FunctionSpec, Qos, WorkloadSource } from '../../workloads/workload';

const WARM_UP_EPISODE = -1;
const WARM_UP_MS = 15_000;
/** A scenario's warm-up begins at this share of its rate, and reaches all of it by its ramp's end. */
const FIRST_RATE_SHARE = 0.25;
const RAMP_SHARE = 0.75;
const MAX_RAMP_MS = 45_000;

export interface PlannedCall {
  /** Before time is scaled. */
  readonly atMs: number;
  readonly spec: FunctionSpec;
  /** How much longer than its function's mean this call runs. */
  readonly factor: number;
  readonly qos?: Qos;
}

export interface Plan {
  readonly calls: readonly PlannedCall[];
  /** Calls before this are sent and not counted. */
  readonly warmUpMs: number;
  /** With the warm-up, and before time is scaled. */
  readonly durationMs: number;
}

/**
 * Plans the seed's first episode in full, and then as much of the following ones as it takes to
 * have enough counted calls. Only the first has its warm-up.
 */
export function planCalls(
  { traffic, workflow }: Scenario,
  source: WorkloadSource,
  seed: number,
  minCalls: number,
): Plan {
  if (workflow) throw new InputError('a scenario with a workflow runs only in the simulator');
  const episodeMs = traffic.windowMinutes * traffic.msPerMinute;
  const random = new Random(seed, 'replay run times');
  const calls: PlannedCall[] = [];
  let [warmUpMs, counted] = [0, 0];
  // Every episode has a call, so this ends.
  for (let episode = 0; episode === 0 || counted < minCalls; episode++) {
    const workload = source.draw(seed, episode);
    const { functions, arrivals } = workload;
    warmUpMs = workload.warmUpMs ?? 0;
    const own = arrivals.filter(({ atMs }) => atMs >= warmUpMs);
    const wanted =
      episode === 0 ? [...rampedUp(arrivals, warmUpMs), ...own] : own.slice(0, minCalls - counted);
    counted += own.length;
    for (const { atMs, functionIndex, runFactor } of wanted) {
      const spec = functions[functionIndex]!;
      const factor = runFactor ?? random.logNormal(logDeviationOf(spec.variation));
      const qos = spec.qos && spec.deadlineMs === undefined && oneOf(random, [spec.qos].flat());
      calls.push({ atMs: episode * episodeMs + atMs, spec, factor, ...(qos && { qos }) });
    }
  }
  return { calls, warmUpMs, durationMs: Math.max(warmUpMs + episodeMs, calls.at(-1)?.atMs ?? 0) };
}

/**
 * The calls of the warm-up, thinned at first. An empty cluster that gets the whole rate at once must
 * start a container for every call, and a small host may never catch up with that.
 */
function rampedUp(arrivals: readonly Arrival[], warmUpMs: number): Arrival[] {
  const rampMs = Math.min(MAX_RAMP_MS, RAMP_SHARE * warmUpMs);
  let dueCalls = 0;
  return arrivals.filter(({ atMs }) => {
    if (atMs >= warmUpMs) return false;
    dueCalls += Math.min(1, FIRST_RATE_SHARE + ((1 - FIRST_RATE_SHARE) * atMs) / rampMs);
    if (dueCalls < 1) return false;
    dueCalls--;
    return true;
  });
}

/** Plans one episode. The same seed and episode give each call the same time under every policy. */
export function planEpisode(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
  episode: number,
): Plan {
  const workload = source.draw(seed, episode);
  const luck = new Random(seed, 'live episode', episode).index(2 ** 31);
  return planCalls(scenario, { ...source, draw: () => workload }, luck, 1);
}

/** The start of an episode that is never measured, and the first call of each of its other functions. */
export function planWarmUp(scenario: Scenario, source: WorkloadSource, seed: number): Plan {
  const { calls } = planEpisode(scenario, source, seed, WARM_UP_EPISODE);
  const seen = new Set<FunctionSpec>();
  const kept = calls.flatMap((call) => {
    const isFirst = !seen.has(call.spec);
    seen.add(call.spec);
    return call.atMs < WARM_UP_MS || isFirst ? { ...call, atMs: call.atMs % WARM_UP_MS } : [];
  });
  return { calls: kept.sort((a, b) => a.atMs - b.atMs), warmUpMs: 0, durationMs: WARM_UP_MS };
}
