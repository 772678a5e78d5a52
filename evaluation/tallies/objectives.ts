import { isLate, type ClusterNode, type MeasuredCall } from '../../core/episodes/call-result';
import { mean, sum } from '../../lib/statistics';
import { JOULES_PER_KWH } from '../../lib/units';

const MAX_FUNCTIONS_TRACKED = 1000;

export interface FunctionDeadlines {
  readonly function: string;
  /** Those with a deadline. */
  readonly calls: number;
  readonly missed: number;
}

/**
 * Each figure is present only if the scenario has what it needs: deadlines, power figures or
 * machines.
 */
export interface ObjectiveFigures {
  /** Of the calls that have a deadline. */
  readonly deadlineMissRate?: number;
  /** Dynamic energy, the mean of an episode; only if every call has a figure. */
  readonly energyKwh?: number;
  /** Of the nodes, those that ran any call; the mean of an episode. */
  readonly nodesUsedShare?: number;
  /** Of a workflow's runs: the means of their time over their target, and of what they used. */
  readonly meanQosQuotient?: number;
  readonly meanReplicas?: number;
  readonly meanInvokers?: number;
  /** By name, which for a workflow is the target's. */
  readonly deadlines?: readonly FunctionDeadlines[];
}

/** What one policy achieves besides completion time. */
export class ObjectiveTally {
  private readonly all = { calls: 0, missed: 0 };
  private readonly byFunction = new Map<string, { calls: number; missed: number }>();
  private readonly runs = { count: 0, quotients: 0, replicas: 0, invokers: 0 };
  private readonly nodesOfEpisode = new Set<ClusterNode>();
  private readonly nodeShares: number[] = [];
  /**
   * NaN once a call has had no energy figure, since leaving that call out would look like a saving.
   */
  private joules = 0;

  add(call: MeasuredCall): void {
    if (call.node) this.nodesOfEpisode.add(call.node);
    this.joules += call.energyJoules ?? NaN;
    if (call.deadlineMs === undefined) return;
    if (call.run) {
      this.runs.count++;
      this.runs.quotients += call.fctMs / call.deadlineMs;
      this.runs.replicas += call.run.replicas;
      this.runs.invokers += call.run.invokers;
    }
    if (this.byFunction.size < MAX_FUNCTIONS_TRACKED && !this.byFunction.has(call.functionName)) {
      this.byFunction.set(call.functionName, { calls: 0, missed: 0 });
    }
    for (const counts of [this.all, this.byFunction.get(call.functionName)]) {
      if (!counts) continue;
      counts.calls++;
      if (call.failure !== undefined || isLate(call)) counts.missed++;
    }
  }

  endEpisode(): void {
    this.nodeShares.push(sum([...this.nodesOfEpisode].map(({ shareOfNodes }) => shareOfNodes)));
    this.nodesOfEpisode.clear();
  }

  figures(): ObjectiveFigures {
    const { all, joules, nodeShares, runs } = this;
    const deadlines = [...this.byFunction]
      .map(([name, counts]) => ({ function: name, ...counts }))
      .sort((a, b) => a.function.localeCompare(b.function, 'en'));
    // Rounding errors could otherwise take a sum of shares past 1.
    const nodesUsedShare = Number(mean(nodeShares).toFixed(9));
    return {
      ...(all.calls > 0 && { deadlineMissRate: all.missed / all.calls, deadlines }),
      ...(joules >= 0 && { energyKwh: joules / JOULES_PER_KWH / nodeShares.length }),
      ...(runs.count > 0 && {
        meanQosQuotient: runs.quotients / runs.count,
        meanReplicas: runs.replicas / runs.count,
        meanInvokers: runs.invokers / runs.count,
      }),
      ...(nodesUsedShare > 0 && { nodesUsedShare }),
    };
  }
}
