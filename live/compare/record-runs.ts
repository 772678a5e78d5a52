import { basename } from 'node:path';
import { meanFctMs } from '../../core/episodes/call-result';
import { InputError } from '../../lib/input-error';
import { STOCK } from '../../core/episodes/real-run';
import type { Entrant } from '../../evaluation/comparison';
import { callsOf, turnsOf, type RealRuns } from '../../evaluation/real-comparison';
import { drawHomeSeed } from './homes';
import { AS_IN_SERVICE, type Contender } from './trials';
import { planEpisode, planWarmUp } from '../replay/plan';
import type { Scenario } from '../../workloads/scenario';
import { distinctEpisodes, type WorkloadSource } from '../../workloads/workload';
import type { TestbedChoice } from './testbed';
import { openRuns } from './comparison-folder';
import { runsPath, saveRealRuns } from './real-runs-file';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { packNetwork } from '../../adapters/redis/pack-network';
import { withTrials } from './with-trials';
import { digestsOf, workloadInputs } from '../../workloads/workload-inputs';

export interface RecordingRequest extends TestbedChoice {
  readonly scenario: string;
  readonly trace?: string;
  readonly episodes: number;
  readonly seed: number;
  readonly out: string;
  readonly resume?: boolean;
}

export type Entry = Entrant & { readonly contender: Contender };

export async function entryOf(nameOrPath: string): Promise<Entry> {
  if (nameOrPath.toLowerCase() === STOCK) return { name: STOCK, contender: STOCK };
  const policy = await resolvePolicy(nameOrPath);
  const { name, model } = policy;
  const contender = {
    name: basename(name),
    network: await packNetwork(policy),
    trial: AS_IN_SERVICE,
  };
  return { name, contender, ...(model && { model: { sha256: model.sha256 } }) };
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
  if (options.resetCommand && policies.some(({ name }) => name === STOCK)) {
    throw new InputError(
      `"${STOCK}" needs --compose; "hashing" is the same rule through the plugin`,
    );
  }

  return withTrials(options, scenario, async (trials) => {
    const { description } = trials.testbed;
    if (real.testbed && real.testbed !== description) {
      throw new InputError(`${runsPath(out)} is of another testbed: ${real.testbed}`);
    }
    real.testbed = description;
    const warmUpPlan = planWarmUp(scenario, source, seed);
    if (due.some(({ name }) => name === STOCK)) {
      console.error("warming up the stock controller's JVM");
      await trials.run(STOCK, warmUpPlan, undefined);
    }
    for (const [done, { name, contender, episode }] of due.entries()) {
      const homeSeed = homeSeedOf(real, episode);
      if (episode !== due[done - 1]?.episode) {
        console.error(`warming up for episode ${episode}`);
        await trials.warmUp(warmUpPlan, homeSeed);
      }
      const plan = planEpisode(scenario, source, seed, episode);
      const { calls, failedAttempts } = await trials.run(contender, plan, homeSeed);
      real.runs.push({ policy: name, episode, homeSeed, failedAttempts, calls });
      real.warnings = [...new Set([...real.warnings, ...trials.warnings.values()])];
      saveRealRuns(out, real);
      const seconds = (meanFctMs(calls) / 1000).toFixed(2);
      console.error(`run ${done + 1} of ${due.length}: episode ${episode}, ${name}, ${seconds} s`);
    }
    return real;
  });
}

/** A resumed episode keeps the home invokers of its earlier runs, or the runs would not be paired. */
function homeSeedOf({ runs, seed }: RealRuns, episode: number): number | undefined {
  const earlier = runs.find((run) => run.episode === episode);
  return earlier ? earlier.homeSeed : drawHomeSeed(seed, episode);
}
