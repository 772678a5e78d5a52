import { basename } from 'node:path';
import { resolvePolicy, resolveScheduler } from '../../adapters/policies/resolve-policy';
import { VERSION } from '../../adapters/process/version';
import { packNetwork } from '../../adapters/redis/pack-network';
import { meanFctMs } from '../../core/episodes/call-result';
import type { RealCall } from '../../core/episodes/real-run';
import { keeperNamed, splitKeeper } from '../../core/registry/keepers';
import { STOCK, FPC, openWhiskSchedulerNamed } from '../../core/registry/openwhisk-schedulers';
import type { Entrant } from '../../evaluation/comparison';
import { callsOf, turnsOf, type RealRuns } from '../../evaluation/real-comparison';
import { InputError } from '../../lib/input-error';
import type { Scenario } from '../../workloads/scenario';
import { distinctEpisodes, type WorkloadSource } from '../../workloads/workload';
import { digestsOf, workloadInputs } from '../../workloads/workload-inputs';
import { planEpisode, planWarmUp } from '../replay/plan';
import { openRuns } from './comparison-folder';
import { drawHomeSeed } from './homes';
import { runsPath, saveRealRuns } from './real-runs-file';
import type { TestbedChoice } from './testbed';
import { AS_IN_SERVICE, type Contender } from './trials';
import { withTrials } from './with-trials';

export interface RecordingRequest extends TestbedChoice {
  readonly scenario: string;
  readonly trace?: string;
  readonly episodes: number;
  readonly seed: number;
  readonly out: string;
  readonly resume?: boolean;
}

export type Entry = Entrant & { readonly contender: Contender };

/** As in the simulator, a policy has OpenWhisk's own rules for containers unless it names a keeper. */
export async function entryOf(text: string): Promise<Entry> {
  const { policy: nameOrPath, keeper: keeperName = STOCK } = splitKeeper(text);
  const { name } = await resolveScheduler(text);
  if (name === STOCK || name === FPC) return { name, contender: name };
  if (openWhiskSchedulerNamed(nameOrPath)) {
    throw new InputError(`${name}: the testbed has FPC only with its defaults, as "${FPC}"`);
  }
  const policy = await resolvePolicy(nameOrPath);
  const keeper = keeperNamed(keeperName);
  const contender = {
    name: basename(policy.name),
    network: await packNetwork(policy),
    trial: { ...AS_IN_SERVICE, containers: keeper?.name ?? STOCK },
  };
  const model = policy.model && { sha256: policy.model.sha256 };
  return {
    name,
    contender,
    ...(model && { model }),
    ...(keeper && { keeper: { name: keeper.name } }),
  };
}

/** Runs what the folder does not hold yet, and saves each run as it ends. */
export async function recordRuns(
  entries: readonly Entry[],
  { scenario, source }: { scenario: Scenario; source: WorkloadSource },
  options: RecordingRequest,
): Promise<RealRuns> {
  const { seed, episodes, out } = options;
  const { description: arrivals, synthetic } = source;
  const policies = entries.map(({ name, model }) => ({ name, ...(model && { model }) }));
  const { trace } = await digestsOf(options);
  const identity = { scenario, arrivals, synthetic, seed, policies, inputs: { trace } };
  const real = await openRuns(identity, await workloadInputs(options), options);
  const turns = Array.from({ length: distinctEpisodes(source, episodes) }, (_, episode) =>
    turnsOf(entries, episode).map((entry) => ({ ...entry, episode })),
  );
  const due = turns.flat().filter(({ name, episode }) => !callsOf(real, name, episode));
  if (due.length === 0) return real;
  const withoutPlugin = entries.flatMap(({ contender }) =>
    typeof contender === 'string' ? [contender] : [],
  );
  if (options.resetCommand && withoutPlugin[0]) {
    const instead =
      withoutPlugin[0] === STOCK ? '; "hashing" is the same rule through the plugin' : '';
    throw new InputError(`"${withoutPlugin[0]}" needs --compose${instead}`);
  }

  return withTrials(options, scenario, async (trials) => {
    const { description } = trials.testbed;
    if (real.testbed && real.testbed !== description) {
      throw new InputError(`${runsPath(out)} is of another testbed: ${real.testbed}`);
    }
    real.testbed = description;
    for (const name of withoutPlugin) await trials.testbed.schedulers![name].check?.();
    const warmUpPlan = planWarmUp(scenario, source, seed);
    let taughtEpisode: number | undefined;
    for (const [done, { name, contender, episode }] of due.entries()) {
      const homeSeed = homeSeedOf(real, episode);
      if (typeof contender !== 'string' && episode !== taughtEpisode) {
        console.error(`teaching the agent the actions of episode ${episode}`);
        await trials.warmUp(warmUpPlan, homeSeed);
        taughtEpisode = episode;
      }
      const plan = planEpisode(scenario, source, seed, episode);
      const { calls, warmUpCalls, failedAttempts } = await trials.measure(
        contender,
        plan,
        homeSeed,
      );
      real.runs.push({
        policy: name,
        episode,
        homeSeed,
        recordedBy: VERSION,
        failedAttempts,
        warmUpCalls,
        calls,
      });
      real.warnings = [...new Set([...real.warnings, ...trials.warnings.values()])];
      saveRealRuns(out, real);
      console.error(
        `run ${done + 1} of ${due.length}: episode ${episode}, ${name}, ${gistOf(calls)}`,
      );
    }
    return real;
  });
}

function gistOf(calls: readonly RealCall[]): string {
  const seconds = (meanFctMs(calls) / 1000).toFixed(2);
  const cold = calls.filter((call) => call.cold).length;
  const failed = calls.filter((call) => call.failure).length;
  return `${seconds} s, ${calls.length} calls, ${cold} cold, ${failed} failed`;
}

/** A resumed episode keeps the home invokers of its earlier runs, or the runs would not be paired. */
function homeSeedOf({ runs, seed }: RealRuns, episode: number): number | undefined {
  const earlier = runs.find((run) => run.episode === episode);
  return earlier ? earlier.homeSeed : drawHomeSeed(seed, episode);
}
