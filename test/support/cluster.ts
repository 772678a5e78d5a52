import { LeastConnections } from '../../core/policies/least-connections';
import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import { createScheduler } from '../../core/registry/scheduler';
import { ClusterView } from '../../core/view/cluster-view';

export function anAction(name = 'guest/hello', overrides = {}) {
  const limits = { memoryMb: 256, timeoutMs: 60_000, maxConcurrent: 1 };
  return { name, revision: '1', caller: 'guest', ...limits, blackbox: false, ...overrides };
}

export function someInvokers(count, overrides = {}) {
  return Array.from({ length: count }, (_, id) => {
    return { id, status: 'up', memoryMb: 2048, managed: true, blackbox: false, ...overrides[id] };
  });
}

/** An idle host with 4 cores, but for `metrics`. */
export function aSample(invoker, metrics = {}) {
  const zeros = Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, 0]));
  return {
    v: 1,
    type: 'sample',
    invoker,
    intervalMs: 1000,
    cores: 4,
    memoryTotalBytes: 1000,
    metrics: { ...zeros, cpu_idle: 4000, memory_free: 1000, ...metrics },
    cpuPressure: null,
    missing: [],
  };
}

/** Plays a controller to a scheduler, on a clock that the test moves. */
export class ScriptedCluster {
  nowMs = 0;
  seq = 0;
  epoch = 1;
  settled = [];
  view;
  scheduler;
  workflows;
  private callCount = 0;

  constructor(invokers = someInvokers(2), policy = new LeastConnections(), viewOptions = {}) {
    this.view = new ClusterView(viewOptions);
    ({ scheduler: this.scheduler, workflows: this.workflows } = createScheduler(this.view, policy));
    this.view.addObserver({ onSettled: (call) => this.settled.push(call) });
    this.send('invokers', { invokers });
  }

  invoker(id) {
    return this.view.invokers.get(id);
  }

  send(type, fields) {
    const envelope = { v: 1, controller: '0', epoch: this.epoch, seq: ++this.seq };
    return this.scheduler.handle({ ...envelope, type, ...fields }, this.nowMs);
  }

  pass(ms) {
    this.nowMs += ms;
    this.view.apply({ type: 'timer' }, this.nowMs);
  }

  /** The scheduler's first command for a new call. */
  async ask(action = anAction()) {
    const callId = `asked-${this.callCount++}`;
    return (await this.send('arrived', { callId, action, answerWithinMs: 50 }))[0];
  }

  /** Asks, follows the answer, and returns the invoker. */
  async dispatch(action = anAction()) {
    const { arrival, ranked } = await this.ask(action);
    this.place(ranked[0], action, { callId: arrival.callId });
    return ranked[0];
  }

  place(invoker, action = anAction(), overrides = {}) {
    const callId = `placed-${this.callCount++}`;
    const call = { callId, action, invoker, fallback: null, waitedMs: 0, ...overrides };
    this.send('placed', call);
    return call;
  }

  complete({ callId, invoker }, outcome = 'ok') {
    this.send('completed', { callId, invoker, outcome });
  }

  report({ callId, invoker, action }, times) {
    const warm = { waitMs: 0, initMs: 0, runMs: 0, statusCode: 0 };
    const timing = { type: 'timing', callId, invoker, actionName: action.name, ...warm, ...times };
    this.view.apply(timing, this.nowMs);
  }

  /** Leaves an idle container of the action on the invoker. */
  warm(invoker, action = anAction()) {
    this.complete(this.place(invoker, action));
  }
}
