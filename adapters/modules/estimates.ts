import { energyJoulesOn, estimateDeadlines, timeLeftMs } from '../../core/deadlines/estimates';
import { lookAhead, type Lookahead } from '../../core/policies/lookahead/lookahead';
import { estimatePlacement } from '../../core/policies/placement-estimate';
import type { PlacementRequest } from '../../core/policies/policy';
import { estimateWarmWait } from '../../core/policies/warm-wait';
import { featureSetNamed } from '../../core/registry/feature-sets';
import type { InvokerState } from '../../core/view/invoker-state';
import { describe } from './module-exports';
import { plainContainer, plainDemand } from './plain-data';
import type { Candidate, Estimates, InvokerEstimate } from './policy-contract';

/**
 * The built-in rules' estimates for one decision. `open` gives its request, or throws where an
 * estimate would be wrong, as it would once the view has moved on.
 */
export function estimatesFor(open: () => PlacementRequest): Estimates {
  let indexes: Map<number, number> | undefined;
  let lookahead: Lookahead | undefined;
  let stockRanks: Map<number, number> | undefined;

  function indexOf(candidate: Pick<Candidate, 'id'>): number {
    indexes ??= new Map(open().candidates.map(({ id }, index) => [id, index]));
    const index = indexes.get(candidate?.id);
    if (index !== undefined) return index;
    throw new Error(`expected one of the request's candidates (got ${describe(candidate)})`);
  }
  const invokerOf = (candidate: Pick<Candidate, 'id'>): InvokerState =>
    open().candidates[indexOf(candidate)]!;

  return {
    placement(candidate) {
      const estimate = estimatePlacement(invokerOf(candidate), open());
      const { warm, mustQueue, coldChance, waitMs, ownMs, causedMs } = estimate;
      return { warm, mustQueue, coldChance, waitMs, ownMs, causedMs };
    },
    backlog: (candidate) => estimateDeadlines(invokerOf(candidate), open()),
    prospect(candidate) {
      const request = open();
      lookahead ??= lookAhead(
        request,
        request.candidates.map((invoker) => estimatePlacement(invoker, request)),
      );
      return { ...lookahead.prospects[indexOf(candidate)]!, doubtMs: lookahead.doubtMs };
    },
    invoker(candidate) {
      const invoker = invokerOf(candidate);
      stockRanks ??= stockRanksOf(open());
      return { ...describeInvoker(invoker, open()), stockRank: stockRanks.get(invoker.id)! };
    },
    demand(actionName) {
      const { demand, demands, nowMs } = open();
      return plainDemand(actionName === undefined ? demand : demands.of(actionName), nowMs);
    },
    warmWait: () => ({ ...estimateWarmWait(open()) }),
    timeLeftMs: () => timeLeftMs(open()),
    features: (inputSet) => featureSetNamed(inputSet).extract(open()),
  };
}

function stockRanksOf({ action, pool, probeOrder }: PlacementRequest): Map<number, number> {
  const ranks = probeOrder.ranksFor(action);
  return new Map(pool.map(({ id }, position) => [id, ranks[position]!]));
}

function describeInvoker(
  invoker: InvokerState,
  { action, demand, nowMs }: PlacementRequest,
): Omit<InvokerEstimate, 'stockRank'> {
  const forecast = invoker.forecastAt(nowMs);
  const { cores, pace, wantedCores, outsideThreads, startingCalls } = forecast;
  const energyJoules = energyJoulesOn(invoker, demand);
  return {
    ...{ cores, pace, wantedCores, outsideThreads, startingCalls },
    firstEndMs: forecast.firstMs,
    lastEndMs: forecast.lastMs,
    slots: invoker.slotsFor(action),
    runMs: invoker.work.runMsOf(demand),
    startMs: invoker.work.startMsOf(demand),
    energyJoules: Number.isNaN(energyJoules) ? null : energyJoules,
    machine: { ...invoker.machine },
    nodeLastUsedMs: invoker.node.lastUsedMs,
    containers: invoker.containers.map(plainContainer),
    victims: invoker.victimsFor(action).map(plainContainer),
  };
}
