import type { MeasuredCall } from '../core/episodes/call-result';
import type {
  ClusterUsage,
  SchedulerDefinition,
  SimulatedEnvironment,
} from '../core/episodes/environment';
import { openWhiskSchedulerNamed } from '../core/registry/openwhisk-schedulers';
import { parsePolicyName } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import {
  CONFIDENCE,
  pooledMean,
  relativeDifferenceInterval,
  type Interval,
} from '../lib/intervals';
import type { MatchingMemory } from './matching-memory';
import type { ReplayCheck } from './replay-check';
import { FairnessTally, type Fairness } from './tallies/fairness';
import { PolicyTally, type PolicyFigures } from './tallies/policy-tally';
import {
  delayDifference,
  stockAmong,
  verdictOf,
  type DelayDifference,
  type Verdict,
} from './verdict';

export interface Entrant {
  readonly name: string;
  readonly model?: { readonly sha256: string };
  readonly keeper?: { readonly name: string };
}

export interface PolicySummary extends PolicyFigures, DelayDifference {
  readonly policy: string;
  /** The SHA-256 of a network's file. */
  readonly model?: string;
  /** Who kept its containers, if not OpenWhisk's own rules. */
  readonly keeper?: string;
  /** The mean over the reference's mean, less 1: -0.25 is a quarter faster. */
  readonly relativeDifference: number;
  readonly relativeDifferenceInterval: Interval | null;
}

export interface Comparison {
  readonly reference: string;
  readonly confidence: number;
  /** What the intervals are, or why there are none. */
  readonly intervalNote: string;
  readonly policies: readonly PolicySummary[];
  readonly fairness: Fairness;
  readonly verdict: Verdict | null;
  /** Only if it was searched for. */
  readonly matchingMemory?: MatchingMemory;
  /** For an imported history. If it withholds the forecast, no output compares the policies. */
  readonly replay?: ReplayCheck;
}

/**
 * The comparison as `--json` prints it. If the replay check withholds the forecast, every field
 * that compares policies is null.
 */
export interface ComparisonJson extends Omit<Comparison, 'policies' | 'fairness'> {
  readonly policies: readonly (Omit<PolicySummary, 'relativeDifference'> & {
    readonly relativeDifference: number | null;
  })[];
  readonly fairness: Fairness | null;
}

export function comparisonJson(comparison: Comparison): ComparisonJson {
  if (!comparison.replay?.withheld) return comparison;
  const policies = comparison.policies.map((summary) => ({
    ...summary,
    relativeDifference: null,
    relativeDifferenceInterval: null,
    relativeDelayDifference: null,
    relativeDelayDifferenceInterval: null,
  }));
  return { ...comparison, policies, fairness: null, verdict: null };
}

export interface EpisodeStart {
  readonly policy: Entrant;
  /** From 0. */
  readonly episode: number;
}

/** Follows one episode of one policy. It gets each call as that ends. */
export interface EpisodeRecorder {
  add?(call: MeasuredCall): void;
  end?(): void;
}

export type EpisodeObserver = (start: EpisodeStart) => EpisodeRecorder;

export interface ComparisonPlan<Policy extends Entrant = SchedulerDefinition> {
  readonly policies: readonly Policy[];
  readonly episodes: number;
  /** Default: stock, hashing, or else the first policy. */
  readonly reference?: string;
}

/** Runs every policy on the same episodes: the same arrivals, and the same work for each call. */
export function comparePolicies(
  environment: Pick<SimulatedEnvironment, 'streamEpisode'>,
  plan: ComparisonPlan,
  ...observers: EpisodeObserver[]
): Promise<Comparison> {
  return compare(plan, observers, async (policy, episode, sink) => {
    try {
      return await environment.streamEpisode(policy, { workload: episode, attempt: 0 }, sink);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${policy.name}: ${error.message}`);
    }
  });
}

/** For calls that were recorded, as those of a real cluster are. */
export function compareRuns<Policy extends Entrant>(
  callsOf: (policy: Policy, episode: number) => Promise<readonly MeasuredCall[]>,
  plan: ComparisonPlan<Policy>,
  ...observers: EpisodeObserver[]
): Promise<Comparison> {
  return compare(plan, observers, async (policy, episode, sink) => {
    for (const call of await callsOf(policy, episode)) sink(call);
    return undefined;
  });
}

export function chooseReference(names: readonly string[], wanted?: string): string {
  if (wanted === undefined) return stockAmong(names) ?? names[0]!;
  if (names.includes(wanted)) return wanted;
  const spelt = (openWhiskSchedulerNamed(wanted) ?? parsePolicyName(wanted))?.name;
  const found = names.find((name) => name === (spelt ?? wanted.toLowerCase()));
  if (found !== undefined) return found;
  throw new InputError(
    `the reference "${wanted}" is not compared; add it to --policy, or use ${names.join(', ')}`,
  );
}

async function compare<Policy extends Entrant>(
  plan: ComparisonPlan<Policy>,
  observers: readonly EpisodeObserver[],
  run: (
    policy: Policy,
    episode: number,
    sink: (call: MeasuredCall) => void,
  ) => Promise<ClusterUsage | undefined>,
): Promise<Comparison> {
  const names = plan.policies.map(({ name }) => name);
  const reference = chooseReference(names, plan.reference);
  const fairness = new FairnessTally(names);
  const tallies = names.map(() => new PolicyTally());
  // Episode by episode, so that the environment prepares each only once.
  for (let episode = 0; episode < plan.episodes; episode++) {
    for (const [index, policy] of plan.policies.entries()) {
      const tally = tallies[index]!;
      const recorders = observers.map((observe) => observe({ policy, episode }));
      const usage = await run(policy, episode, (call) => {
        tally.add(call);
        fairness.add(index, call);
        for (const recorder of recorders) recorder.add?.(call);
      });
      tally.endEpisode(usage);
      for (const recorder of recorders) recorder.end?.();
    }
    PolicyTally.chargeFailures(tallies);
  }
  const totals = new Map(names.map((name, index) => [name, tallies[index]!.totals()]));
  const ofReference = totals.get(reference)!;
  const policies = plan.policies.map(({ name, model, keeper }, index): PolicySummary => {
    const own = totals.get(name)!;
    return {
      policy: name,
      model: model?.sha256,
      keeper: keeper?.name,
      ...tallies[index]!.figures(),
      relativeDifference: pooledMean(own.fctMs) / pooledMean(ofReference.fctMs) - 1,
      relativeDifferenceInterval: relativeDifferenceInterval(own.fctMs, ofReference.fctMs),
      ...delayDifference(own, ofReference),
    };
  });
  return {
    reference,
    confidence: CONFIDENCE,
    intervalNote:
      plan.episodes < 2
        ? 'No intervals: they need at least two episodes.'
        : `Intervals are ${100 * CONFIDENCE} %, over episodes; those of differences are paired.`,
    policies,
    fairness: fairness.against(reference),
    verdict: verdictOf(totals),
  };
}
