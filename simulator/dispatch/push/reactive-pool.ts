import type { Container } from '../../../core/openwhisk/container-pool';
import type { Action } from '../../../core/protocol/controller-messages';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedInvoker } from '../../cluster/simulated-invoker';
import { StemCells } from '../../cluster/stem-cells';
import type { SimulatedCall } from '../../traffic/simulated-call';

/** How the classic invoker finds a container for a call that has been pushed to it. */
export class ReactivePool {
  readonly stemCells: StemCells;
  /** For each shared container that is starting or resuming, the calls that have joined it. */
  private readonly joiners = new Map<Container, SimulatedCall[]>();

  /** `onCallEnded` is called after the call's container has been released. */
  constructor(
    protected readonly invoker: SimulatedInvoker,
    protected readonly cluster: SimulatedCluster,
    protected readonly onCallEnded: () => void,
    stemCellSpecs = cluster.platform.stemCells,
  ) {
    const { pool, hardware } = invoker;
    const { platform, functions, largestFunctionMb } = cluster;
    // A real invoker would keep a call that its stem cells leave no room for waiting for ever.
    const leastPoolMb = Math.min(hardware.memoryMb, largestFunctionMb);
    const poolMb = Math.max(leastPoolMb, hardware.memoryMb - platform.stemCellMb);
    pool.capacityMb = poolMb;
    this.stemCells = new StemCells(invoker, stemCellSpecs, functions, {
      hasRoomFor: (memoryMb) => Math.max(pool.usedMb, leastPoolMb) + memoryMb <= pool.capacityMb,
      onHeldChanged: (heldMb) => (pool.capacityMb = poolMb - heldMb),
    });
  }

  /** Runs the call in a container that it reuses or creates. Returns false if there is no room. */
  tryStart(call: SimulatedCall): boolean {
    const { nowMs } = this.invoker.queue;
    const container = this.reuse(call.action, nowMs);
    if (!container) return this.tryColdStart(call, nowMs);
    const idleMs = container.activeCalls === 1 ? nowMs - container.idleSinceMs : -Infinity;
    if (idleMs >= this.cluster.platform.pauseGraceMs) {
      this.admitJoiners(container);
      this.invoker.resumeContainer(() => this.onReady(call, container, 0));
    } else if (this.joiners.has(container)) {
      this.joiners.get(container)!.push(call);
    } else {
      this.run(call, container, 0);
    }
    return true;
  }

  /** For an invoker that is killed. */
  clear(): void {
    this.joiners.clear();
    this.stemCells.clear();
  }

  protected reuse(action: Action, nowMs: number): Container | undefined {
    return this.invoker.pool.reuse(action, nowMs);
  }

  protected tryColdStart(call: SimulatedCall, nowMs: number): boolean {
    const { invoker, stemCells } = this;
    const { action } = call;
    if (stemCells.take(action)) {
      this.startInStemCell(call, nowMs);
      stemCells.replace(action);
      return true;
    }
    const created = invoker.pool.create(action, nowMs);
    if (!created) return false;
    const { container, victims } = created;
    stemCells.countMiss(action);
    invoker.removeFromDocker(victims.length);
    this.beginColdStart(call, container);
    invoker.createContainer(call, action.memoryMb, () => this.initialise(call, container));
    return true;
  }

  protected startInStemCell(call: SimulatedCall, nowMs: number): void {
    const container = this.invoker.pool.addBusy(call.action, nowMs);
    this.beginColdStart(call, container);
    this.initialise(call, container);
  }

  protected beginColdStart(call: SimulatedCall, container: Container): void {
    call.coldCause = this.cluster.census.causeOf(container);
    this.admitJoiners(container);
  }

  protected isStarting(container: Container): boolean {
    return this.joiners.has(container);
  }

  private admitJoiners(container: Container): void {
    if (container.action.maxConcurrent > 1) this.joiners.set(container, []);
  }

  private initialise(call: SimulatedCall, container: Container): void {
    this.invoker.initialise(call, (initMs) => this.onReady(call, container, initMs));
  }

  /** Only the call that started the container has an `initTime`. To the others it was a wait. */
  protected onReady(call: SimulatedCall, container: Container, initMs: number): void {
    this.run(call, container, initMs);
    for (const joiner of this.joiners.get(container) ?? []) this.run(joiner, container, 0);
    this.joiners.delete(container);
  }

  private run(call: SimulatedCall, container: Container, initMs: number): void {
    const { pool, queue } = this.invoker;
    this.invoker.run(call, container.activeCalls, initMs, () => {
      pool.release(container, queue.nowMs);
      if (call.destroysContainer) this.destroy(container);
      this.onCallEnded();
    });
  }

  /** The other calls that it may be running still end, but it gets no new one. */
  private destroy(container: Container): void {
    if (this.invoker.pool.containers.includes(container)) this.invoker.removeContainer(container);
  }
}
