import { isLate, type CallResult, type ClusterNode } from '../../core/episodes/call-result';
import { mean } from '../../lib/statistics';
import { countsAsCold, metricsOf, TAIL_SHARE, type Objective } from '../objective';
import { CallsInFlight } from './calls-in-flight';
import type { CostLookup } from './advantages';

/** The costs under an objective in each run of a workload. `horizon` is in calls. */
export function objectiveCosts(
  runs: readonly (readonly CallResult[])[],
  objective: Objective,
  horizon: number,
): CostLookup[] {
  const metrics = runs.map(metricsOf);
  const unitMs = mean(metrics.map(({ fctMs }) => fctMs));
  const unitJoules = mean(metrics.map(({ joules }) => joules)) || 1;
  const tailFromMs = mean(metrics.map((run) => run.tailFromMs));
  const tailUnitMs = TAIL_SHARE * mean(metrics.map(({ tailMs }) => tailMs));
  const { tail = 0, cold = 0 } = objective;
  return runs.map((run) => {
    const calls = [...run].sort((a, b) => a.arrivedMs - b.arrivedMs);
    const usedNodes = new Set<ClusterNode | undefined>([undefined]);
    const costs = calls.map((call) => {
      // The call that first uses a node bears that node's whole cost for the run.
      const nodesShare = usedNodes.has(call.node) ? 0 : call.node!.shareOfNodes;
      usedNodes.add(call.node);
      return (
        (objective.time * (call.fctMs + call.causedDelayMs)) / unitMs +
        (tail * Math.max(0, call.fctMs - tailFromMs)) / tailUnitMs +
        (countsAsCold(call) ? cold : 0) +
        (isLate(call) ? objective.deadlines : 0) +
        (objective.energy * (call.energyJoules ?? 0)) / unitJoules +
        objective.nodes * nodesShare * calls.length
      );
    });
    return lookupOf(calls, costs, Math.exp(-1 / horizon));
  });
}

/** A decision's later cost is the discounted cost of its own call and all that arrive after it. */
function lookupOf(
  calls: readonly CallResult[],
  costs: readonly number[],
  discount: number,
): CostLookup {
  const positions = new Map(calls.map(({ callId }, position) => [callId, position]));
  const laterCosts = new Float64Array(calls.length + 1);
  for (let position = calls.length - 1; position >= 0; position--) {
    laterCosts[position] = costs[position]! + discount * laterCosts[position + 1]!;
  }
  const inFlight = new CallsInFlight(calls, 1);
  return ({ callId, atMs }) => {
    const position = positions.get(callId)!;
    return {
      own: costs[position]!,
      later: laterCosts[position]!,
      backlog: inFlight.from(atMs).count,
    };
  };
}
