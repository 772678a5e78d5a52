import { z } from 'zod';
import { VERSION } from '../adapters/process/version';
import type { MeasuredCall } from '../core/episodes/call-result';
import { inputDigestsSchema } from '../core/episodes/input-digests';
import { realRunSchema, type RealCall } from '../core/episodes/real-run';
import { InputError } from '../lib/input-error';
import { sum } from '../lib/statistics';
import { scenarioSchema, type Scenario } from '../workloads/scenario';
import { warmRunMsOf } from '../workloads/warm-run';
import { compareRuns, type Comparison, type Entrant, type EpisodeObserver } from './comparison';
import { workloadFactsOf, type Run } from './outcome';

export const RUNS_VERSION = 1;

/** The `runs.json` of `whiskrank compare`. */
export const realRunsSchema = z.object({
  version: z.literal(RUNS_VERSION, `this release reads version ${RUNS_VERSION}`),
  scenario: scenarioSchema,
  arrivals: z.string(),
  synthetic: z.boolean(),
  /** Only the trace has a digest here, since the scenario is stored in full. */
  inputs: inputDigestsSchema.optional(),
  seed: z.int(),
  testbed: z.string(),
  policies: z
    .array(z.object({ name: z.string(), model: z.object({ sha256: z.string() }).optional() }))
    .min(1),
  warnings: z.array(z.string()),
  runs: z.array(
    realRunSchema.extend({
      policy: z.string(),
      episode: z.int().nonnegative(),
      /**
       * The seed from which the actions' names were drawn. Without it, the actions had their
       * functions' names.
       */
      homeSeed: z.int().optional(),
      /** WhiskRank's version when the run was played, since a later one may resume the folder. */
      recordedBy: z.string().optional(),
    }),
  ),
});

export type RealRuns = z.infer<typeof realRunsSchema>;

/**
 * The order of the policies in an episode. Each goes first in turn, so that drift in the host's
 * speed favours none.
 */
export function turnsOf<Item>(policies: readonly Item[], episode: number): Item[] {
  return policies.map((_, turn) => policies[(episode + turn) % policies.length]!);
}

export function callsOf({ runs }: RealRuns, name: string, episode: number): RealCall[] | undefined {
  return runs.find((run) => run.policy === name && run.episode === episode)?.calls;
}

/** How many episodes, from the first on, every policy has run. */
export function pairedEpisodes(real: RealRuns): number {
  let episodes = 0;
  while (real.policies.every(({ name }) => callsOf(real, name, episodes))) episodes++;
  return episodes;
}

export function runOf(real: RealRuns): Run {
  const { testbed, scenario, inputs = {} } = real;
  return {
    simulated: false,
    testbed,
    ...workloadFactsOf(scenario, { ...real, episodes: pairedEpisodes(real) }),
    version: VERSION,
    inputs,
  };
}

/** `warmRunMs` follows from the scenario, so it is not stored. */
export function withWarmRuns(
  calls: readonly RealCall[],
  { functions, invokers }: Scenario,
): (RealCall & { warmRunMs: number })[] {
  const specs = new Map(functions.map((spec) => [spec.name, spec]));
  return calls.map((call) => {
    const spec = specs.get(call.functionName);
    if (!spec) throw new InputError(`the runs' scenario has no function "${call.functionName}"`);
    return { ...call, warmRunMs: warmRunMsOf(spec, invokers, call.runFactor) };
  });
}

export function compareRealRuns(
  real: RealRuns,
  { policies = real.policies, reference }: { policies?: readonly Entrant[]; reference?: string },
  ...observers: EpisodeObserver[]
): Promise<Comparison> {
  const episodes = pairedEpisodes(real);
  if (episodes === 0) throw new InputError('no episode has been run by every policy');
  const run = async ({ name }: Entrant, episode: number): Promise<MeasuredCall[]> =>
    withWarmRuns(callsOf(real, name, episode)!, real.scenario);
  return compareRuns(run, { policies, episodes, reference }, ...observers);
}

/**
 * The precision and recall of the agent's guesses that a call starts cold. Null where there is
 * nothing to divide by.
 */
export function coldStartGuesses({
  runs,
}: Pick<RealRuns, 'runs'>): Record<'precision' | 'recall', number | null> {
  const calls = runs.flatMap((run) => run.calls).filter(({ guessedCold }) => guessedCold !== null);
  const rightShare = (some: readonly RealCall[]): number | null =>
    some.length > 0
      ? some.filter((call) => call.cold && call.guessedCold).length / some.length
      : null;
  return {
    precision: rightShare(calls.filter(({ guessedCold }) => guessedCold)),
    recall: rightShare(calls.filter(({ cold }) => cold)),
  };
}

export function failedAttemptsOf({ runs }: RealRuns, name: string): number {
  return sum(runs.map((run) => (run.policy === name ? run.failedAttempts : 0)));
}

/** What a reader of the figures must know. */
export function noticesOf(real: RealRuns): string[] {
  const ofPolicies = real.policies.flatMap(({ name }) => {
    const runs = real.runs.filter(({ policy }) => policy === name);
    const calls = runs.flatMap((run) => run.calls);
    const reasons = calls.flatMap(({ fallback }) => fallback ?? []);
    const failed = failedAttemptsOf(real, name);
    const why = [...new Set(reasons)].join(', ');
    return [
      reasons.length > 0 &&
        `${name}: OpenWhisk placed ${reasons.length} of ${calls.length} calls (${why})`,
      failed > 0 && `${name}: ${failed} runs failed and were repeated, which may flatter it`,
    ].filter((notice) => notice !== false);
  });
  const undrawn = new Set(
    real.runs.filter((run) => run.homeSeed === undefined).map((run) => run.episode),
  );
  const ofHomes = `${undrawn.size} episodes share one draw of hashing's homes, whose luck the intervals leave out`;
  const ofVersions = [...new Set(real.runs.flatMap(({ recordedBy }) => recordedBy ?? []))]
    .filter((version) => version !== VERSION)
    .map((version) => `some runs were recorded by WhiskRank ${version}, and this is ${VERSION}`);
  return [...real.warnings, ...(undrawn.size > 1 ? [ofHomes] : []), ...ofVersions, ...ofPolicies];
}
