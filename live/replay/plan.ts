import { InputError } from '../../lib/input-error';
import { logDeviationOf, Random } from '../../lib/random';
import { oneOf } from '../../workloads/draws';
import type { Scenario } from '../../workloads/scenario';
import type { FunctionSpec, Qos, WorkloadSource } from '../../workloads/workload';

const WARM_UP_EPISODE = -1;
const WARM_UP_MS = 15_000;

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
  /** Before time is scaled. */
  readonly durationMs: number;
}

/**
 * Plans the seed's first episode in full, and then as much of the following ones as it takes to
 * have enough calls.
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
  // Every episode has a call, so this ends.
  for (let episode = 0; episode === 0 || calls.length < minCalls; episode++) {
    const { functions, arrivals } = source.draw(seed, episode);
    const wanted = episode === 0 ? arrivals : arrivals.slice(0, minCalls - calls.length);
    for (const { atMs, functionIndex } of wanted) {
      const spec = functions[functionIndex]!;
      const factor = random.logNormal(logDeviationOf(spec.variation));
      const qos = spec.qos && spec.deadlineMs === undefined && oneOf(random, [spec.qos].flat());
      calls.push({ atMs: episode * episodeMs + atMs, spec, factor, ...(qos && { qos }) });
    }
  }
  return { calls, durationMs: Math.max(episodeMs, calls.at(-1)?.atMs ?? 0) };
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
  return { calls: kept.sort((a, b) => a.atMs - b.atMs), durationMs: WARM_UP_MS };
}
