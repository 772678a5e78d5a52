import { isLate, type ClusterNode, type MeasuredCall } from '../../core/episodes/call-result';
import { sum } from '../../lib/statistics';
import { JOULES_PER_KWH } from '../../lib/units';
import {
  meanInterval,
  pooledMean,
  shareInterval,
  type EpisodeTotal,
  type Interval,
} from '../../lib/intervals';

const MAX_FUNCTIONS_TRACKED = 1000;

export interface FunctionDeadlines {
  readonly function: string;
  /** Those with a deadline. */
  readonly calls: number;
  readonly missed: number;
}

/**
 * Each figure is present only if the scenario has what it needs: deadlines, power figures or
 * machines. Its interval is then present too, and null with one episode.
 */
export interface ObjectiveFigures {
  /** Of the calls that have a deadline. */
  readonly deadlineMissRate?: number;
  readonly deadlineMissRateInterval?: Interval | null;
  /** Dynamic energy, the mean of an episode; only if every call has a figure. */
  readonly energyKwh?: number;
  readonly energyIntervalKwh?: Interval | null;
  /** Of the nodes, those that ran any call; the mean of an episode. */
  readonly nodesUsedShare?: number;
  readonly nodesUsedShareInterval?: Interval | null;
  /** Of a workflow's runs: the means of their time over their target, and of what they used. */
  readonly meanQosQuotient?: number;
  readonly meanQosQuotientInterval?: Interval | null;
  readonly meanReplicas?: number;
  readonly meanReplicasInterval?: Interval | null;
  readonly meanInvokers?: number;
  readonly meanInvokersInterval?: Interval | null;
  /** By name, which for a workflow is the target's. */
  readonly deadlines?: readonly FunctionDeadlines[];
}

class EpisodeSums {
  /** The calls that have a deadline. */
  calls = 0;
  missed = 0;
  runs = 0;
  quotients = 0;
  replicas = 0;
  invokers = 0;
  nodesShare = 0;
  /**
   * NaN once a call has had no energy figure, since leaving that call out would look like a saving.
   */
  joules = 0;
}

/** What one policy achieves besides completion time. */
export class ObjectiveTally {
  private readonly episodes: EpisodeSums[] = [];
  private episode = new EpisodeSums();
  private readonly byFunction = new Map<string, { calls: number; missed: number }>();
  private readonly nodesOfEpisode = new Set<ClusterNode>();

  add(call: MeasuredCall): void {
    const { episode } = this;
    if (call.node) this.nodesOfEpisode.add(call.node);
    episode.joules += call.energyJoules ?? NaN;
    if (call.deadlineMs === undefined) return;
    if (call.run) {
      episode.runs++;
      episode.quotients += call.fctMs / call.deadlineMs;
      episode.replicas += call.run.replicas;
      episode.invokers += call.run.invokers;
    }
    if (this.byFunction.size < MAX_FUNCTIONS_TRACKED && !this.byFunction.has(call.functionName)) {
      this.byFunction.set(call.functionName, { calls: 0, missed: 0 });
    }
    for (const counts of [episode, this.byFunction.get(call.functionName)]) {
      if (!counts) continue;
      counts.calls++;
      if (call.failure !== undefined || isLate(call)) counts.missed++;
    }
  }

  endEpisode(): void {
    this.episode.nodesShare = sum([...this.nodesOfEpisode].map(({ shareOfNodes }) => shareOfNodes));
    this.nodesOfEpisode.clear();
    this.episodes.push(this.episode);
    this.episode = new EpisodeSums();
  }

  figures(): ObjectiveFigures {
    const { episodes } = this;
    const deadlines = [...this.byFunction]
      .map(([name, counts]) => ({ function: name, ...counts }))
      .sort((a, b) => a.function.localeCompare(b.function, 'en'));
    const misses = episodes.map(({ calls, missed }) => ({ calls, total: missed }));
    const kwh = episodes.map(({ joules }) => ({ calls: 1, total: joules / JOULES_PER_KWH }));
    const nodes = episodes.map(({ nodesShare }) => ({ calls: 1, total: nodesShare }));
    const perRun = (name: keyof EpisodeSums): EpisodeTotal[] =>
      episodes.map((sums) => ({ calls: sums.runs, total: sums[name] }));
    // Rounding errors could otherwise take a sum of shares past 1.
    const nodesUsedShare = Number(pooledMean(nodes).toFixed(9));
    return {
      ...(deadlines.length > 0 && {
        deadlineMissRate: pooledMean(misses),
        deadlineMissRateInterval: shareInterval(misses),
        deadlines,
      }),
      ...(pooledMean(kwh) >= 0 && {
        energyKwh: pooledMean(kwh),
        energyIntervalKwh: meanInterval(kwh),
      }),
      ...(episodes.some(({ runs }) => runs > 0) && {
        meanQosQuotient: pooledMean(perRun('quotients')),
        meanQosQuotientInterval: meanInterval(perRun('quotients')),
        meanReplicas: pooledMean(perRun('replicas')),
        meanReplicasInterval: meanInterval(perRun('replicas')),
        meanInvokers: pooledMean(perRun('invokers')),
        meanInvokersInterval: meanInterval(perRun('invokers')),
      }),
      ...(nodesUsedShare > 0 && { nodesUsedShare, nodesUsedShareInterval: shareInterval(nodes) }),
    };
  }
}
