import type { ColdCause } from '../../../core/episodes/call-result';
import type { Container } from '../../../core/openwhisk/container-pool';
import type { Platform } from '../../../workloads/scenario';
import type { SimulatedInvoker } from '../../cluster/simulated-invoker';
import type { SimulatedCall } from '../../traffic/simulated-call';

/** A poll of an empty queue lasts this long, and a container pauses only between two. */
const POLL_MS = 1000;

/** What a container asks of the queue that it polls. */
export interface PolledQueue {
  join(container: PullingContainer): void;
  leave(container: PullingContainer): void;
  serve(container: PullingContainer): void;
  noteDuration(durationMs: number): void;
}

/** What a container asks of its invoker's pool. */
export interface ContainerHome {
  readonly invoker: SimulatedInvoker;
  readonly platform: Platform;
  readonly pauseGraceMs: number;
  pause(container: PullingContainer): void;
  destroy(container: PullingContainer): void;
}

/** A container from its creation or resumption until it pauses or is removed. */
export class PullingContainer {
  /** Of the containers that poll a queue, the one with the highest gets the next call. */
  rank: number;
  private calls = 0;
  private idleSinceMs = 0;
  private isPauseCheckDue = false;
  private isDoomed = false;
  private isGone = false;

  /**
   * `id` is from 0 to 1, and stands for Docker's random one. Only a container that still needs its
   * `/init` has a `coldCause`.
   */
  constructor(
    readonly container: Container,
    private readonly pool: ContainerHome,
    private readonly queue: PolledQueue,
    id: number,
    private coldCause: ColdCause | undefined,
  ) {
    this.rank = coldCause ? id : 1 + id;
  }

  get isIdle(): boolean {
    return this.calls === 0 && !this.isGone;
  }

  get hasFreeSlot(): boolean {
    const slots = this.coldCause ? 1 : this.container.action.maxConcurrent;
    return this.calls < slots && !this.isDoomed;
  }

  beginPolling(): void {
    this.queue.join(this);
    this.awaitPause();
  }

  take(call: SimulatedCall): void {
    const { invoker, platform } = this.pool;
    this.calls++;
    this.container.lastUsedMs = invoker.queue.nowMs;
    call.coldCause = this.coldCause;
    invoker.accept(call);
    invoker.after(platform.fpc.pullMs, () =>
      call.coldCause ? this.initialise(call) : this.run(call, 0),
    );
  }

  destroy(): void {
    this.leave();
    this.pool.destroy(this);
  }

  /** It takes no more calls, and is destroyed once it has none. */
  retire(): void {
    this.isDoomed = true;
    if (this.isIdle) this.destroy();
  }

  /** It polls no more. */
  leave(): void {
    this.isGone = this.isDoomed = true;
    this.queue.leave(this);
  }

  private initialise(call: SimulatedCall): void {
    this.pool.invoker.initialise(call, (initMs) => {
      this.coldCause = undefined;
      this.rank++;
      this.run(call, initMs);
      this.queue.serve(this);
    });
  }

  private run(call: SimulatedCall, initMs: number): void {
    const { invoker } = this.pool;
    const startedMs = invoker.queue.nowMs;
    invoker.run(call, this.calls, initMs, () => {
      this.calls--;
      if (this.isDoomed || call.destroysContainer) return this.retire();
      this.queue.noteDuration(initMs + invoker.queue.nowMs - startedMs);
      this.queue.serve(this);
      this.awaitPause();
    });
  }

  private awaitPause(): void {
    if (!this.isIdle) return;
    this.idleSinceMs = this.pool.invoker.queue.nowMs;
    if (!this.isPauseCheckDue) this.schedulePauseCheck();
  }

  /** One check is pending at a time. If calls came meanwhile, it only sets the next. */
  private schedulePauseCheck(): void {
    const { idleSinceMs } = this;
    const { invoker, pauseGraceMs } = this.pool;
    const pauseAtMs = idleSinceMs + POLL_MS * Math.max(1, Math.ceil(pauseGraceMs / POLL_MS));
    this.isPauseCheckDue = true;
    invoker.queue.at(pauseAtMs, () => {
      this.isPauseCheckDue = false;
      if (!this.isIdle) return;
      if (this.idleSinceMs !== idleSinceMs) return this.schedulePauseCheck();
      // A container that never got a call is not worth keeping to OpenWhisk.
      if (this.coldCause) return this.destroy();
      this.leave();
      this.pool.pause(this);
    });
  }
}
