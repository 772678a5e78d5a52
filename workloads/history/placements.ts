import { poolSizes } from '../../core/openwhisk/invoker-pools';
import { SlotLedger } from '../../core/openwhisk/slot-ledger';
import { actionHash, stepSizes } from '../../core/openwhisk/stock-hash';
import type { Action } from '../../core/protocol/controller-messages';
import { Random } from '../../lib/random';
import { countBelow, endMsOf, orderOf, startMsOf, type DetailedTimeline } from '../timeline';
import type { FunctionIdentity } from './history';

const MAX_PROBES = 64;

/**
 * The cluster as the user describes it. The records cannot tell, since they do not name their
 * invokers.
 */
export interface Cluster {
  readonly count: number;
  readonly cores: number;
  readonly memoryMb: number;
  readonly managedFraction: number;
}

export function isBlackbox({ kind }: FunctionIdentity): boolean {
  return kind === 'blackbox';
}

export interface Placements {
  readonly invokers: Uint32Array;
  /**
   * 1 for a call that waited while the cluster was overloaded. Its wait may be queueing, and its
   * invoker is a guess, since stock then chooses at random.
   */
  readonly inOverload: Uint8Array;
}

/** Reconstructs where the stock balancer put each call, from the calls that were then in flight. */
export function stockPlacements(
  timeline: DetailedTimeline,
  identities: readonly FunctionIdentity[],
  { count, memoryMb, managedFraction }: Cluster,
): Placements {
  const { arrivedMs, functionIndex } = timeline;
  const { managed, blackbox } = poolSizes(count, managedFraction);
  const managedPool = { first: 0, size: managed, steps: stepSizes(managed) };
  const blackboxPool = { first: count - blackbox, size: blackbox, steps: stepSizes(blackbox) };
  const actions = identities.map(actionOf);
  const hashes = actions.map(({ caller, name }) => actionHash(caller, name));
  const ledgers = Array.from({ length: count }, () => new SlotLedger());
  const random = new Random('overload');
  const poolOf = (action: Action): typeof managedPool =>
    action.blackbox ? blackboxPool : managedPool;
  const choose = (action: Action, hash: number): number | undefined => {
    const { first, size, steps } = poolOf(action);
    for (let probe = 0; probe < Math.min(size, MAX_PROBES); probe++) {
      const id = first + ((hash + probe * steps[hash % steps.length]!) % size);
      if (ledgers[id]!.reservedMb + ledgers[id]!.costMb(action) <= memoryMb) return id;
    }
    return undefined;
  };

  const endsMs = arrivedMs.map((_, call) => endMsOf(timeline, call));
  const byEnd = orderOf(endsMs);
  const invokers = new Uint32Array(arrivedMs.length);
  const forcedCalls: number[] = [];
  let ended = 0;
  functionIndex.forEach((index, call) => {
    // Release the calls that have ended. Each lasts at least a millisecond, so it has already been
    // placed.
    for (; endsMs[byEnd[ended]!]! <= arrivedMs[call]!; ended++) {
      const done = byEnd[ended]!;
      ledgers[invokers[done]!]!.release(actions[functionIndex[done]!]!);
    }
    const action = actions[index]!;
    const chosen = choose(action, hashes[index]!);
    if (chosen === undefined) forcedCalls.push(call);
    invokers[call] = chosen ?? poolOf(action).first + random.index(poolOf(action).size);
    ledgers[invokers[call]]!.reserve(action);
  });
  return { invokers, inOverload: waitingDuringOverload(timeline, forcedCalls) };
}

/** Marks each call that waited while one of `forcedCalls` did. */
function waitingDuringOverload(
  timeline: DetailedTimeline,
  forcedCalls: readonly number[],
): Uint8Array {
  const { arrivedMs } = timeline;
  const fromsMs = Float64Array.from(forcedCalls, (call) => arrivedMs[call]!);
  const untilsMs = Float64Array.from(forcedCalls, (call) => startMsOf(timeline, call)).sort();
  return new Uint8Array(arrivedMs.length).map((_, call) =>
    Number(
      countBelow(fromsMs, startMsOf(timeline, call) + 1) > countBelow(untilsMs, arrivedMs[call]!),
    ),
  );
}

function actionOf(identity: FunctionIdentity): Action {
  const { action: name, caller, version = '', memoryMb, concurrency } = identity;
  const limits = { memoryMb, maxConcurrent: concurrency, timeoutMs: 0 };
  return { name, caller, revision: version, ...limits, blackbox: isBlackbox(identity) };
}
