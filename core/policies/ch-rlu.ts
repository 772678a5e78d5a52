import { z } from 'zod';
import type { Random } from '../../lib/random';
import { actionHash } from '../openwhisk/stock-hash';
import type { InvokerState } from '../view/invoker-state';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule, numberSetting } from './rule';

const POPULAR_SHARE = 0.2;
const NOISE_DEVIATION = 0.1;
const MAX_EXPECTED_LOAD = 0.2;
/** Popularity is judged against the functions that were called last. */
const MAX_RECENT_FUNCTIONS = 256;

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** On the load average for each core. */
  bound: numberSetting(0.5),
  /** How far a rare function's cold-to-warm ratio may loosen the bound. */
  maxBound: numberSetting(6),
  /** How many invokers are tried, from the function's home on. */
  chainLength: z.coerce.number().int().min(1).default(1),
});

type ChRluSettings = z.output<typeof settingsSchema>;

/**
 * CH-RLU (Fuerst and Sharma, 2022): the first invoker under a load bound on a short walk from the
 * function's home, else the least loaded. Noise makes popular functions move on sooner.
 */
export class ChRlu implements Policy {
  readonly reads = Reads.Work;
  private readonly recent = new Set<string>();

  constructor(
    private readonly settings: ChRluSettings,
    private readonly random: Random,
  ) {}

  score(request: PlacementRequest): Scoring {
    const { action, candidates, pool, demand, nowMs } = request;
    const { bound, maxBound, chainLength } = this.settings;
    const isPopular = this.isPopular(request);
    const coldToWarm = 1 + demand.startMs.value / demand.runMs.value;
    const limit = isPopular ? bound : Math.min(bound * coldToWarm, Math.max(bound, maxBound));
    const busyCores = demand.callsPerMs(nowMs) * demand.runMs.value * demand.threads;
    const homeId = pool[actionHash(action.caller, action.name) % pool.length]!.id;
    const home = Math.max(
      0,
      candidates.findIndex(({ id }) => id >= homeId),
    );
    return {
      scores: candidates.map((invoker, index) => {
        const steps = (index - home + candidates.length) % candidates.length;
        const fallback = -invoker.callsInFlight / invoker.work.host.cores;
        if (steps >= chainLength || !invoker.hasRoomFor(action)) return fallback;
        const expected = Math.min(MAX_EXPECTED_LOAD, busyCores / invoker.work.host.cores);
        const noise = isPopular ? expected + NOISE_DEVIATION * this.random.normal() : 0;
        return loadOf(invoker, nowMs) + noise < limit ? chainLength - steps : fallback;
      }),
    };
  }

  private isPopular({ action, demands, nowMs }: PlacementRequest): boolean {
    const { recent } = this;
    recent.delete(action.name);
    recent.add(action.name);
    if (recent.size > MAX_RECENT_FUNCTIONS) recent.delete(recent.values().next().value!);
    const rate = demands.of(action.name).callsPerMs(nowMs);
    let busier = 0;
    for (const name of recent) if (demands.of(name).callsPerMs(nowMs) > rate) busier++;
    return busier < POPULAR_SHARE * recent.size;
  }
}

/** Without a collector, each call in flight stands for one runnable thread. */
function loadOf(invoker: InvokerState, nowMs: number): number {
  const sample = invoker.freshSample(nowMs);
  const isKnown = sample !== undefined && !sample.missing.includes('cpu_load_avg');
  return (isKnown ? sample.metrics.cpu_load_avg : invoker.callsInFlight) / invoker.work.host.cores;
}

export const chRlu = defineRule({
  name: 'ch-rlu',
  settings: settingsSchema,
  create: (random, settings) => new ChRlu(settings, random),
});
