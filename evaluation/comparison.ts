import type { CallResult } from '../core/call-result';
import type { Environment } from '../core/environment';
import { InputError } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { percentile, sum } from '../core/statistics';
import { FairnessTally, type Fairness } from './fairness';
import {
  CONFIDENCE,
  meanIntervalMs,
  pooledMeanMs,
  relativeDifferenceInterval,
  type EpisodeTotal,
  type Interval,
} from './intervals';

const DEFAULT_REFERENCE = 'hashing';

/** Over all calls of all episodes together. */
export interface PolicySummary {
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
}

export interface EpisodeResult {
  readonly policy: PolicyDefinition;
  /** From 0. */
  readonly episode: number;
  readonly calls: readonly CallResult[];
}

export interface ComparisonPlan {
  readonly policies: readonly PolicyDefinition[];
  readonly episodes: number;
  /** Default: hashing, or else the first policy. */
  readonly reference?: string;
}

interface PolicyRun {
  readonly figures: Omit<PolicySummary, 'relativeDifference' | 'relativeDifferenceInterval'>;
  readonly totals: readonly EpisodeTotal[];
}

/** Runs every policy on the same episodes: the same arrivals, and the same work for each call. */
export async function comparePolicies(
  environment: Environment,
  plan: ComparisonPlan,
  onEpisode?: (result: EpisodeResult) => void,
): Promise<Comparison> {
  const names = plan.policies.map(({ name }) => name);
  const reference = chooseReference(names, plan.reference);
  const fairness = new FairnessTally(names);
  const runs: PolicyRun[] = [];
  for (const policy of plan.policies) {
    const run = await runPolicy(environment, policy, plan.episodes, (result) => {
      fairness.add(policy.name, result.calls);
      onEpisode?.(result);
    });
    runs.push(run);
  }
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
  if (wanted === undefined) return names.find((name) => name === DEFAULT_REFERENCE) ?? names[0]!;
  const found = [wanted, wanted.toLowerCase()].find((name) => names.includes(name));
  if (found !== undefined) return found;
  throw new InputError(
    `the reference "${wanted}" is not compared; add it to --policy, or use ${names.join(', ')}`,
  );
}

async function runPolicy(
  environment: Environment,
  policy: PolicyDefinition,
  episodes: number,
  onEpisode: (result: EpisodeResult) => void,
): Promise<PolicyRun> {
  const fctsMs: number[] = [];
  const totals: EpisodeTotal[] = [];
  let coldStarts = 0;
  for (let episode = 0; episode < episodes; episode++) {
    let calls: CallResult[];
    try {
      calls = await environment.runEpisode(policy, { workload: episode, attempt: 0 });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${policy.name}: ${error.message}`);
    }
    for (const { fctMs, cold } of calls) {
      fctsMs.push(fctMs);
      if (cold) coldStarts++;
    }
    totals.push({ calls: calls.length, totalFctMs: sum(calls.map(({ fctMs }) => fctMs)) });
    onEpisode({ policy, episode, calls });
  }
  const figures = {
    policy: policy.name,
    model: policy.model?.sha256,
    calls: fctsMs.length,
    meanFctMs: pooledMeanMs(totals),
    medianFctMs: percentile(fctsMs, 0.5),
    p99FctMs: percentile(fctsMs, 0.99),
    coldStartRate: coldStarts / fctsMs.length,
    meanFctIntervalMs: meanIntervalMs(totals),
  };
  return { figures, totals };
}
