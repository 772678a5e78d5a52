import { withProgress } from '../adapters/process/progress';
import { yielding } from '../adapters/process/yielding';
import type { SchedulerDefinition } from '../core/episodes/environment';
import { sum } from '../lib/statistics';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { mostStemCellMb } from '../workloads/platform';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { comparePolicies, type Comparison, type EpisodeObserver } from './comparison';
import { pooledMean } from '../lib/intervals';
import { clusterOf } from './outcome';
import { ChargedTotal, episodeTotals } from './tallies/charged-total';

/** Shares of the scenario's memory, in the order in which they are tried. */
const SMALLER_SHARES = [0.7, 0.5, 0.35, 0.25];
const LARGER_SHARES = [1.4, 2];
/** The search plays as few of the first episodes as have this many calls. */
const MIN_CALLS = 2000;

export interface MemoryMatch {
  /** Of the scenario's memory. */
  readonly memoryShare: number;
  /** Null for an estimate between two sizes. Otherwise the search ended at `memoryShare`. */
  readonly bound: 'at-most' | 'more-than' | null;
}

/** The memory with which each policy adds as much delay as stock does with the scenario's. */
export interface MatchingMemory {
  readonly stock: string;
  /** How many of the first episodes were played again. */
  readonly episodes: number;
  /** Stock's mean added delay in the whole run. */
  readonly targetDelayMs: number;
  readonly policies: readonly (MemoryMatch & { policy: string; memoryMb: number })[];
}

export interface Probe {
  readonly memoryShare: number;
  readonly delayMs: number;
}

/** Observes a comparison, and then plays its first episodes again with other sizes of memory. */
export class MemorySearch {
  private readonly delaysMs = new Map<string, ChargedTotal[]>();

  constructor(
    private readonly scenario: Scenario,
    private readonly source: WorkloadSource,
    private readonly seed: number,
  ) {}

  readonly observe: EpisodeObserver = ({ policy }) => {
    const episodes = this.delaysMs.get(policy.name) ?? [];
    if (sum(episodes.map(({ calls }) => calls)) >= MIN_CALLS) return {};
    const total = new ChargedTotal();
    this.delaysMs.set(policy.name, [...episodes, total]);
    return { add: (call) => total.add(call.fctMs - call.warmRunMs!, call.failure !== undefined) };
  };

  /** Stock is searched too, since it can do as well or better with less memory. */
  run(
    policies: readonly SchedulerDefinition[],
    comparison: Comparison,
    stock: string,
  ): Promise<MatchingMemory> {
    const delayMsOf = (name: string): number =>
      comparison.policies.find(({ policy }) => policy === name)!.meanDelayMs!;
    const targetDelayMs = delayMsOf(stock);
    const progress = { label: 'matching memory', steps: policies.length, logged: false };
    return withProgress(progress, async (step) => {
      const matches = [];
      for (const policy of policies) {
        const delayMs = delayMsOf(policy.name);
        const match = await findMatch(delayMs, targetDelayMs, (share) =>
          this.probe(policy, share, delayMs),
        );
        const memoryMb = Math.round(match.memoryShare * clusterOf(this.scenario).memoryMb);
        matches.push({ policy: policy.name, ...match, memoryMb });
        step();
      }
      const episodes = this.delaysMs.get(stock)!.length;
      return { stock, episodes, targetDelayMs, policies: matches };
    });
  }

  /**
   * The first episodes only say by what factor the whole run's delay would change. Their own luck
   * could otherwise put a policy behind stock that the whole run has ahead.
   */
  private async probe(
    policy: SchedulerDefinition,
    share: number,
    wholeRunMs: number,
  ): Promise<Probe> {
    const observed = this.delaysMs.get(policy.name)!;
    const scaled = withMemoryScaled(this.scenario, share);
    const environment = yielding(simulatedEnvironment(scaled, this.source, this.seed));
    const plan = { policies: [policy], episodes: observed.length };
    const afterMs = (await comparePolicies(environment, plan)).policies[0]!.meanDelayMs!;
    const beforeMs = pooledMean(episodeTotals(observed));
    return {
      memoryShare: clusterOf(scaled).memoryMb / clusterOf(this.scenario).memoryMb,
      delayMs: beforeMs > 0 ? wholeRunMs * (afterMs / beforeMs) : afterMs,
    };
  }
}

/** No invoker shrinks below what the largest function needs beside the stem cells. */
export function withMemoryScaled(scenario: Scenario, share: number): Scenario {
  const { functions, platform } = scenario;
  const largestMb = Math.max(...functions.map(({ memoryMb }) => memoryMb));
  const leastMb = largestMb + mostStemCellMb(platform);
  const invokers = scenario.invokers.map((group) => {
    const scaledMb = Math.max(
      Math.round(share * group.memoryMb),
      Math.min(group.memoryMb, leastMb),
    );
    const hostMemoryMb = group.hostMemoryMb + Math.max(0, scaledMb - group.memoryMb);
    return { ...group, memoryMb: scaledMb, hostMemoryMb };
  });
  return { ...scenario, invokers };
}

/**
 * Walks away from the scenario's size until the delay crosses the target. Delay need not fall as
 * memory grows, so a bisection of the whole range could land on a lucky size past a bad one.
 * `probe` may give a larger share than it was asked for, where the invokers can shrink no further.
 */
export async function findMatch(
  delayMs: number,
  targetMs: number,
  probe: (memoryShare: number) => Promise<Probe>,
): Promise<MemoryMatch> {
  const startsAhead = delayMs <= targetMs;
  const hasCrossed = (at: Probe): boolean => at.delayMs <= targetMs !== startsAhead;
  let near: Probe = { memoryShare: 1, delayMs };
  for (const share of startsAhead ? SMALLER_SHARES : LARGER_SHARES) {
    const far = await probe(share);
    if (hasCrossed(far)) {
      const middle = await probe(Math.sqrt(near.memoryShare * far.memoryShare));
      const [a, b] = hasCrossed(middle) ? [near, middle] : [middle, far];
      return { memoryShare: interpolate(a, b, targetMs), bound: null };
    }
    if (far.memoryShare === near.memoryShare) break;
    near = far;
  }
  return { memoryShare: near.memoryShare, bound: startsAhead ? 'at-most' : 'more-than' };
}

/** In logarithms, since the delay rises steeply as memory runs out. It may be zero. */
function interpolate(a: Probe, b: Probe, targetMs: number): number {
  const [from, to] = [Math.log1p(a.delayMs), Math.log1p(b.delayMs)];
  const progress = (Math.log1p(targetMs) - from) / (to - from);
  return a.memoryShare * (b.memoryShare / a.memoryShare) ** progress;
}
