import { sum } from '../lib/statistics';
import type { Published, Scenario } from '../workloads/scenario';
import type { Comparison } from './comparison';
import type { Provenance } from './provenance';

/** Cores and memory are those of all invokers together. */
export interface ClusterFacts {
  readonly invokers: number;
  readonly cores: number;
  readonly memoryMb: number;
  readonly functions: number;
  readonly warmUpMs: number;
}

/** What the policies of a comparison were run on. */
export interface Run extends Provenance {
  /** What tells it from the other runs of its command. A single run has none. */
  readonly label?: string;
  readonly simulated: boolean;
  /** Of a real run. */
  readonly testbed?: string;
  readonly scenario: string;
  readonly arrivals: string;
  readonly synthetic: boolean;
  readonly episodes: number;
  readonly seed: number;
  readonly overrides?: readonly string[];
  readonly cluster: ClusterFacts;
  readonly published?: Published;
}

export interface Outcome {
  readonly run: Run;
  readonly comparison: Comparison;
}

/** The fields that a simulated run and a real one have alike. */
export function workloadFactsOf(
  scenario: Scenario,
  {
    arrivals,
    synthetic,
    episodes,
    seed,
  }: Pick<Run, 'arrivals' | 'synthetic' | 'episodes' | 'seed'>,
): Omit<Run, 'simulated' | keyof Provenance> {
  const cluster = clusterOf(scenario);
  return { scenario: scenario.name, arrivals, synthetic, episodes, seed, cluster };
}

export function clusterOf({ invokers, functions, warmUpMs }: Scenario): ClusterFacts {
  return {
    invokers: sum(invokers.map(({ count }) => count)),
    cores: sum(invokers.map(({ count, cores }) => count * cores)),
    memoryMb: sum(invokers.map(({ count, memoryMb }) => count * memoryMb)),
    functions: functions.length,
    warmUpMs,
  };
}

/** A cluster that has been warmed up is judged by added delay, and an empty one by completion time. */
export function isInService({ run, comparison }: Outcome): boolean {
  return run.cluster.warmUpMs > 0 && comparison.policies[0]!.meanDelayMs !== null;
}
