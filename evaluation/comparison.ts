import type { Environment } from '../core/environment';
import { InputError } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { mean, percentile } from '../core/statistics';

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
}

/** Runs every policy on the same episodes: the same arrivals, and the same work for each call. */
export async function comparePolicies(
  environment: Environment,
  policies: readonly PolicyDefinition[],
  episodes: number,
  onEpisode?: () => void,
): Promise<PolicySummary[]> {
  const summaries: PolicySummary[] = [];
  for (const policy of policies) {
    summaries.push(await summarise(environment, policy, episodes, onEpisode));
  }
  return summaries;
}

async function summarise(
  environment: Environment,
  policy: PolicyDefinition,
  episodes: number,
  onEpisode?: () => void,
): Promise<PolicySummary> {
  const fctsMs: number[] = [];
  let coldStarts = 0;
  for (let workload = 0; workload < episodes; workload++) {
    const calls = await environment.runEpisode(policy, { workload, attempt: 0 }).catch((error) => {
      throw error instanceof InputError
        ? new InputError(`${policy.name}: ${error.message}`)
        : error;
    });
    for (const { fctMs, cold } of calls) {
      fctsMs.push(fctMs);
      if (cold) coldStarts++;
    }
    onEpisode?.();
  }
  return {
    policy: policy.name,
    model: policy.model?.sha256,
    calls: fctsMs.length,
    meanFctMs: mean(fctsMs),
    medianFctMs: percentile(fctsMs, 0.5),
    p99FctMs: percentile(fctsMs, 0.99),
    coldStartRate: coldStarts / fctsMs.length,
  };
}
