import { isLate, type CallResult, type ClusterNode } from '../../core/episodes/call-result';
import { mean } from '../../lib/statistics';
import { figuresOf, type Objective } from '../objective';
import { CallsInFlight } from './calls-in-flight';
import type { Ledger } from './advantages';

/** One for each run of a workload. `horizon` is the discount's time constant, in calls. */
export function objectiveLedgers(
  runs: readonly (readonly CallResult[])[],
  objective: Objective,
  horizon: number,
): Ledger[] {
  const figures = runs.map(figuresOf);
  const unitMs = mean(figures.map(({ fctMs }) => fctMs));
  const unitJoules = mean(figures.map(({ joules }) => joules)) || 1;
  return runs.map((run) => {
    const calls = [...run].sort((a, b) => a.arrivedMs - b.arrivedMs);
    const usedNodes = new Set<ClusterNode | undefined>([undefined]);
    const costs = calls.map((call) => {
      // The call that first uses a node pays for it, for all calls.
      const nodesShare = usedNodes.has(call.node) ? 0 : call.node!.shareOfNodes;
      usedNodes.add(call.node);
      return (
        (objective.time * (call.fctMs + call.causedDelayMs)) / unitMs +
        (isLate(call) ? objective.deadlines : 0) +
        (objective.energy * (call.energyJoules ?? 0)) / unitJoules +
        objective.nodes * nodesShare * calls.length
      );
    });
    return ledgerOf(calls, costs, Math.exp(-1 / horizon));
  });
}

/** A decision's later cost is that of the calls that arrive from its own on. */
function ledgerOf(
  calls: readonly CallResult[],
  costs: readonly number[],
  discount: number,
): Ledger {
  const places = new Map(calls.map(({ callId }, place) => [callId, place]));
  const laterCosts = new Float64Array(calls.length + 1);
  for (let place = calls.length - 1; place >= 0; place--) {
    laterCosts[place] = costs[place]! + discount * laterCosts[place + 1]!;
  }
  const inFlight = new CallsInFlight(calls, 1);
  return ({ callId, atMs }) => {
    const place = places.get(callId)!;
    return { own: costs[place]!, later: laterCosts[place]!, backlog: inFlight.from(atMs).count };
  };
}
