import type { MeasuredCall } from '../core/episodes/call-result';
import type { Environment } from '../core/episodes/environment';
import { STOCK } from '../core/episodes/real-run';
import type { PolicyDefinition } from '../core/policies/policy';
import { parsePolicyName } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import { percentile, sum } from '../lib/statistics';
import { FairnessTally, type Fairness } from './fairness';
import {
  CONFIDENCE,
  meanIntervalMs,
  pooledMeanMs,
  relativeDifferenceInterval,
  type EpisodeTotal,
  type Interval,
} from './intervals';
import { ObjectiveTally, type ObjectiveFigures } from './objectives';
import type { ReplayCheck } from './replay-check';

const DEFAULT_REFERENCES = [STOCK, 'hashing'];

export interface Entrant {
  readonly name: string;
  readonly model?: { readonly sha256: string };
}

/** Over all calls of all episodes together. */
export interface PolicySummary extends ObjectiveFigures {
  readonly policy: string;
  /** The SHA-256 of a network's file. */
  readonly model?: string;
  readonly calls: number;
  readonly meanFctMs: number;
  readonly medianFctMs: number;
  readonly p99FctMs: number;
  readonly coldStartRate: number;
  readonly meanFctIntervalMs: Interval | null;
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
  /** For an imported history. If it withholds the forecast, no output compares the policies. */
  readonly replay?: ReplayCheck;
}

/**
 * The comparison as `--json` prints it. If the replay check withholds the forecast, every field
 * that compares policies is null.
 */
export function comparisonJson(comparison: Comparison): object {
  if (!comparison.replay?.withheld) return comparison;
  const policies = comparison.policies.map((summary) => {
    return { ...summary, relativeDifference: null, relativeDifferenceInterval: null };
  });
  return { ...comparison, policies, fairness: null };
}

export interface EpisodeResult {
  readonly policy: Entrant;
  /** From 0. */
  readonly episode: number;
  readonly calls: readonly MeasuredCall[];
}

export interface ComparisonPlan<Policy extends Entrant = PolicyDefinition> {
  readonly policies: readonly Policy[];
  readonly episodes: number;
  /** Default: stock, hashing, or else the first policy. */
  readonly reference?: string;
}

/** Runs every policy on the same episodes: the same arrivals, and the same work for each call. */
export function comparePolicies(
  environment: Environment,
  plan: ComparisonPlan,
  onEpisode?: (result: EpisodeResult) => void,
): Promise<Comparison> {
  return compareRuns(
    (policy, episode) => runEpisode(environment, policy, episode),
    plan,
    onEpisode,
  );
}

export async function compareRuns<Policy extends Entrant>(
  run: (policy: Policy, episode: number) => Promise<readonly MeasuredCall[]>,
  plan: ComparisonPlan<Policy>,
  onEpisode?: (result: EpisodeResult) => void,
): Promise<Comparison> {
  const names = plan.policies.map(({ name }) => name);
  const reference = chooseReference(names, plan.reference);
  const fairness = new FairnessTally(names);
  const tallies = plan.policies.map((policy) => new PolicyTally(policy));
  // Episode by episode, so that the environment prepares each only once.
  for (let episode = 0; episode < plan.episodes; episode++) {
    for (const tally of tallies) {
      const { policy } = tally;
      const calls = await run(policy, episode);
      tally.add(calls);
      fairness.add(policy.name, calls);
      onEpisode?.({ policy, episode, calls });
    }
  }
  const runs = tallies.map((tally) => ({ figures: tally.figures(), totals: tally.totals }));
  const referenceRun = runs[names.indexOf(reference)]!;
  return {
    reference,
    confidence: CONFIDENCE,
    intervalNote:
      plan.episodes < 2
        ? 'No intervals: they need at least two episodes.'
        : `Intervals are ${100 * CONFIDENCE} %, over episodes; those of differences are paired.`,
    policies: runs.map(({ figures, totals }) => ({
      ...figures,
      relativeDifference: figures.meanFctMs / referenceRun.figures.meanFctMs - 1,
      relativeDifferenceInterval: relativeDifferenceInterval(totals, referenceRun.totals),
    })),
    fairness: fairness.against(reference),
  };
}

export function chooseReference(names: readonly string[], wanted?: string): string {
  if (wanted === undefined)
    return DEFAULT_REFERENCES.find((name) => names.includes(name)) ?? names[0]!;
  const found = [wanted, parsePolicyName(wanted)?.name ?? wanted.toLowerCase()].find((name) =>
    names.includes(name),
  );
  if (found !== undefined) return found;
  throw new InputError(
    `the reference "${wanted}" is not compared; add it to --policy, or use ${names.join(', ')}`,
  );
}

async function runEpisode(
  environment: Environment,
  policy: PolicyDefinition,
  episode: number,
): Promise<MeasuredCall[]> {
  try {
    return await environment.runEpisode(policy, { workload: episode, attempt: 0 });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${policy.name}: ${error.message}`);
  }
}

class PolicyTally<Policy extends Entrant> {
  readonly totals: EpisodeTotal[] = [];
  /** By episode. Typed arrays lie outside the heap, whose limit many long runs would reach. */
  private readonly fctsMs: Float64Array[] = [];
  private readonly objectives = new ObjectiveTally();
  private coldStarts = 0;

  constructor(readonly policy: Policy) {}

  add(calls: readonly MeasuredCall[]): void {
    const fctsMs = new Float64Array(calls.map(({ fctMs }) => fctMs));
    this.fctsMs.push(fctsMs);
    this.totals.push({ calls: calls.length, totalFctMs: sum(fctsMs) });
    for (const { cold } of calls) if (cold) this.coldStarts++;
    this.objectives.add(calls);
  }

  figures(): Omit<PolicySummary, 'relativeDifference' | 'relativeDifferenceInterval'> {
    const calls = sum(this.totals.map((total) => total.calls));
    const all = new Float64Array(calls);
    let filled = 0;
    for (const fctsMs of this.fctsMs) {
      all.set(fctsMs, filled);
      filled += fctsMs.length;
    }
    // Sorting once here makes the sort within each percentile cheap.
    all.sort();
    return {
      policy: this.policy.name,
      model: this.policy.model?.sha256,
      calls,
      meanFctMs: pooledMeanMs(this.totals),
      medianFctMs: percentile(all, 0.5),
      p99FctMs: percentile(all, 0.99),
      coldStartRate: this.coldStarts / calls,
      meanFctIntervalMs: meanIntervalMs(this.totals),
      ...this.objectives.figures(),
    };
  }
}
