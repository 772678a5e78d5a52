import { existsSync, mkdirSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { meanFctMs } from '../core/call-result';
import { InputError, messageOf } from '../core/input-error';
import { STOCK } from '../core/real-run';
import type { Entrant } from '../evaluation/comparison';
import { callsOf, RUNS_VERSION, turnsOf, type RealRuns } from '../evaluation/real-comparison';
import type { Contender, Trials } from '../testbed/live/trials';
import { planEpisode, planWarmUp, type Plan } from '../testbed/replay/plan';
import type { Scenario } from '../workloads/scenario';
import { distinctEpisodes, type WorkloadSource } from '../workloads/workload';
import type { TestbedChoice } from './options';
import { readRealRuns, runsPath, saveRealRuns } from './real-runs-file';
import { resolvePolicy } from './resolve-policy';
import { packed } from './swap-policy';
import { withTrials } from './with-trials';

const AS_IN_SERVICE = { exploration: 0, guarded: true };

export interface LiveComparison extends TestbedChoice {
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
  const contender = { name: basename(name), network: await packed(policy), trial: AS_IN_SERVICE };
  return { name, contender, ...(model && { model: { sha256: model.sha256 } }) };
}

/** Runs what the folder does not hold yet, and saves each run as it ends. */
export async function recordRuns(
  entries: readonly Entry[],
  { scenario, source }: { scenario: Scenario; source: WorkloadSource },
  options: LiveComparison,
): Promise<RealRuns> {
  const { seed, episodes, out } = options;
  const { description: arrivals, synthetic } = source;
  const policies = entries.map(({ name, model }) => ({ name, ...(model && { model }) }));
  const real = await openRuns({ scenario, arrivals, synthetic, seed, policies }, options);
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
    real.testbed = trials.testbed.description;
    await warmUp(trials, due, planWarmUp(scenario, source, seed));
    for (const [done, { name, contender, episode }] of due.entries()) {
      const plan = planEpisode(scenario, source, seed, episode);
      const { calls, failedAttempts } = await trials.run(contender, plan);
      real.runs.push({ policy: name, episode, failedAttempts, calls });
      real.warnings = [...new Set([...real.warnings, ...trials.warnings.values()])];
      saveRealRuns(out, real);
      const seconds = (meanFctMs(calls) / 1000).toFixed(2);
      console.error(`run ${done + 1} of ${due.length}: episode ${episode}, ${name}, ${seconds} s`);
    }
    return real;
  });
}

/** Each controller's JVM warms up, and the agent learns the functions before any policy needs them. */
async function warmUp(trials: Trials, due: readonly Entry[], plan: Plan): Promise<void> {
  console.error('warming up');
  if (due.some(({ name }) => name === STOCK)) await trials.run(STOCK, plan);
  await trials.run({ name: 'least-connections', network: null, trial: AS_IN_SERVICE }, plan);
}

async function openRuns(
  identity: Omit<RealRuns, 'version' | 'testbed' | 'warnings' | 'runs'>,
  { out, resume }: LiveComparison,
): Promise<RealRuns> {
  const path = runsPath(out);
  if (resume) {
    const real = await readRealRuns(out);
    const names = Object.keys(identity) as (keyof typeof identity)[];
    const changed = names.find((name) => !isDeepStrictEqual(real[name], identity[name]));
    if (changed)
      throw new InputError(`${path} is of another comparison: it differs in its ${changed}`);
    return real;
  }
  if (existsSync(path))
    throw new InputError(`${path} exists; choose another --out, or add --resume`);
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write to ${out}: ${messageOf(error)}`);
  }
  return { version: RUNS_VERSION, ...identity, testbed: '', warnings: [], runs: [] };
}
