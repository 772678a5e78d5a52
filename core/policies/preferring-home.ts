import { andThen, type Awaitable } from '../../lib/awaitable';
import { rankTop } from '../../lib/ranking';
import type { InvokerState } from '../view/invoker-state';
import { costMsOn } from './placement-estimate';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { PolicyWrapper } from './policy-wrapper';

/** The estimates of two invokers that are alike differ by up to this share. */
const COST_TOLERANCE = 0.15;
/** By what share of its cores the usual place may be busier than the policy's choice. */
const LOAD_TOLERANCE = 0.05;

/**
 * Where a call must start cold and nothing tells the policy's choice from the action's usual place,
 * it goes to that place: the invoker that last ran it, if its container may still be there, or else
 * its home under the stock balancer. If the view is wrong, that is where a container is.
 */
export class PreferringHome extends PolicyWrapper {
  override readonly answersStand: boolean;

  constructor(inner: Policy, { answersStand = false } = {}) {
    super(inner);
    this.answersStand = answersStand;
  }

  score(request: PlacementRequest): Awaitable<Scoring> {
    return andThen(this.inner.score(request), (scoring) => withHomeFirst(scoring, request));
  }
}

function withHomeFirst(scoring: Scoring, request: PlacementRequest): Scoring {
  const { action, candidates, demand, probeOrder } = request;
  const best = candidates[rankTop(scoring.scores, 1)[0]!];
  if (!best || best.warmSlots(action) > 0) return scoring;
  const last = candidates.find(({ id }) => id === demand.lastInvokerId);
  const home = probeOrder.first(action, (invoker) => candidates.includes(invoker));
  const places = [last?.mayStillHave(action) && last, home];
  const usual = places.find((place) => place && (place === best || isAsGood(place, best, request)));
  if (!usual || usual === best) return scoring;
  // In Node 20, a spread that gains fields gets a new shape each time, which slows all its readers.
  return Object.assign({}, scoring, { first: candidates.indexOf(usual), isUsualPlace: true });
}

function isAsGood(usual: InvokerState, best: InvokerState, request: PlacementRequest): boolean {
  const { action } = request;
  if (usual.callsInFlight > best.callsInFlight || usual.wouldQueue(action)) return false;
  if (usual.victimsFor(action).length > 0) return false;
  if (loadShareOf(usual, request) > loadShareOf(best, request) + LOAD_TOLERANCE) return false;
  return costMsOn(usual, request) <= (1 + COST_TOLERANCE) * costMsOn(best, request);
}

/** The share of its cores that outside load and the calls to its containers keep busy. */
function loadShareOf(invoker: InvokerState, { nowMs }: PlacementRequest): number {
  let busyCores = invoker.work.host.outsideThreads;
  for (const demand of invoker.containerDemands) {
    const callsPerMs = demand.callsPerMs(nowMs) / Math.max(1, demand.containers);
    busyCores += Math.min(1, callsPerMs * demand.runMs.value) * demand.threads;
  }
  return busyCores / invoker.work.host.cores;
}
