import { Turns } from '../../adapters/process/turns';
import type { InvokerInfo } from '../../core/protocol/controller-messages';
import { listedInvokers, summaryOf, type AgentState } from '../status';
import { memoryMbOf } from './invoker-memory';
import type { Monitor } from './monitor';

/** What `/status` gives. It takes a large cluster in turns, between which calls are answered. */
export async function statusOf(state: AgentState, monitor: Monitor): Promise<object> {
  const { view, workflows } = state.dispatcher;
  const { turnover, actions } = monitor;
  const listed = listedInvokers(view);
  const invokers: object[] = [];
  const turns = new Turns();
  for (const info of listed) {
    invokers.push(invokerStatusOf(info, state));
    if (turns.isOver) await turns.next();
  }
  const worstActions = await actions.worst();
  const counters = {
    ...state.counters,
    ...view.counters,
    untrackedRuns: workflows.untrackedRuns,
    coldStartsByCause: turnover.coldStarts.totals,
    lostContainers: turnover.losses.totals,
    failedCalls: actions.failedCalls,
    unlistedCalls: actions.unlistedCalls,
  };
  return {
    ...summaryOf(state),
    rollout: state.rollout,
    heldCalls: state.dispatcher.heldCalls,
    containers: state.keeper.report(listed),
    // A plain copy, since they go on changing while the reply is written.
    counters: JSON.parse(JSON.stringify(counters)) as object,
    worstActions,
    invokers,
  };
}

function invokerStatusOf({ id, status, drain, memoryMb }: InvokerInfo, state: AgentState): object {
  const { invokers } = state.dispatcher.view;
  const invoker = invokers.get(id);
  const { callsInFlight, unreservedMb, sampledAtMs, pool } = invoker;
  const { busy, idle, free } = memoryMbOf(invoker);
  return {
    id,
    status,
    drain: drain ?? null,
    isAvoided: invokers.isAvoided(invoker),
    memoryMb,
    busyMb: busy,
    idleMb: idle,
    freeMb: free,
    unreservedMb,
    reportsPool: invoker.reported !== undefined,
    stemCellMb: invoker.memoryMb - invoker.poolMb,
    callsInFlight,
    idleContainers: invoker.idleContainers.length,
    idleTimeoutMs: Math.round(pool.lifetime.ms),
    sampleAgeMs: sampledAtMs === undefined ? null : Math.round(state.nowMs() - sampledAtMs),
  };
}
