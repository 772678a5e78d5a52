import { resolveScheduler } from '../adapters/policies/resolve-policy';
import { printNotices } from '../adapters/process/notices';
import { withProgress } from '../adapters/process/progress';
import { yielding } from '../adapters/process/yielding';
import type { SchedulerDefinition } from '../core/episodes/environment';
import { STOCK } from '../core/registry/openwhisk-schedulers';
import { HEURISTICS } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { environmentOf } from '../simulator/simulated-environment';
import type { Scenario } from '../workloads/scenario';
import { describeDrawn } from '../workloads/varied/describe';
import { drawVaried, JUDGING_MIX } from '../workloads/varied/draw';
import { openTraces } from '../workloads/varied/traces';
import type { Workload } from '../workloads/workload';
import { comparePolicies } from './comparison';
import { lossesOf, type HuntedScenario, type Losses } from './losses';
import { provenanceOfDrawn, type Provenance } from './provenance';

/** A scenario with few calls is played again with other homes and run times, or luck would decide it. */
const MIN_CALLS = 2000;
const MAX_EPISODES = 8;

export interface HuntRequest {
  readonly policy: readonly string[];
  /** By default, every rule that aims at completion time. */
  readonly rival?: readonly string[];
  readonly trace?: readonly string[];
  readonly scenarios: number;
  /** The number of the first scenario. A scenario depends only on this, the seed and the traces. */
  readonly first: number;
  /** Each scenario has at most this many. */
  readonly calls: number;
  readonly seed: number;
}

export interface Hunt extends Provenance {
  readonly arrivals: string;
  readonly synthetic: boolean;
  readonly seed: number;
  readonly policies: readonly Losses[];
  readonly scenarios: readonly HuntedScenario[];
}

/** Plays policies against stock and the rules in scenarios that it draws, to find where they lose. */
export async function hunt(request: HuntRequest): Promise<Hunt> {
  const { seed, first, calls } = request;
  const [stock, ...policies] = await resolveDistinct([STOCK, ...request.policy]);
  if (policies.length === 0) throw new InputError('--policy: name another policy than stock');
  // Without the plugin, `hashing` is stock.
  const rules = HEURISTICS.map(({ name }) => name).filter((name) => name !== 'hashing');
  const named = await resolveDistinct(request.rival ?? rules);
  const rivals = named.filter(
    ({ name }) => name !== STOCK && !policies.some((policy) => policy.name === name),
  );
  const twice = policies.find(
    ({ name }) => request.rival && named.some((one) => one.name === name),
  );
  if (twice) throw new InputError(`${twice.name} is in both --policy and --rival`);
  const traces = await openTraces(request.trace ?? []);
  printNotices(traces);
  const provenance = await provenanceOfDrawn(request.trace ?? []);
  const mix = { ...JUDGING_MIX, size: { ...JUDGING_MIX.size, calls } };
  const scenarios: HuntedScenario[] = [];
  await withProgress({ label: 'hunting', steps: request.scenarios, logged: true }, async (step) => {
    for (let number = first; number < first + request.scenarios; number++) {
      const drawn = drawVaried(traces, mix, new Random(seed, 'hunt', number));
      const played = await play(drawn, [stock!, ...rivals], policies, seed);
      scenarios.push({ number, ...played });
      step();
    }
  });
  const { description: arrivals, synthetic } = traces;
  return { arrivals, synthetic, seed, ...provenance, policies: lossesOf(scenarios), scenarios };
}

async function resolveDistinct(names: readonly string[]): Promise<SchedulerDefinition[]> {
  const all = await Promise.all(names.map(resolveScheduler));
  return [...new Map(all.map((definition) => [definition.name, definition])).values()];
}

/** Stock is the first of `rivals`. */
async function play(
  drawn: { scenario: Scenario; workload: Workload },
  rivals: readonly SchedulerDefinition[],
  policies: readonly SchedulerDefinition[],
  seed: number,
): Promise<Omit<HuntedScenario, 'number'>> {
  const episodes = Math.min(MAX_EPISODES, Math.ceil(MIN_CALLS / drawn.workload.arrivals.length));
  const environment = yielding(environmentOf(() => drawn, seed));
  const plan = { policies: [...rivals, ...policies], episodes };
  const rows = (await comparePolicies(environment, plan)).policies;
  const [best] = rows.slice(0, rivals.length).sort((a, b) => a.meanFctMs - b.meanFctMs);
  return {
    description: describeDrawn(drawn.scenario, drawn.workload),
    calls: rows[0]!.calls,
    pluginMs: drawn.scenario.platform.pluginMs,
    stockMs: rows[0]!.meanFctMs,
    bestRival: best!.policy,
    bestRivalMs: best!.meanFctMs,
    policies: rows.slice(rivals.length).map(({ policy, meanFctMs, guardTrips }) => {
      return { policy, meanFctMs, guardTrips: guardTrips ?? 0 };
    }),
  };
}
