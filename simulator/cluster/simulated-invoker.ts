import {
  ContainerPool,
  HEALTH_TEST_ACTION,
  type Container,
  type KeepAliveRule,
} from '../../core/openwhisk/container-pool';
import type { InvokerInfo } from '../../core/protocol/controller-messages';
import type { TimingRecord } from '../../core/protocol/timing-record';
import type { InvokerSpec, Platform } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedCall } from '../traffic/simulated-call';
import { DockerDaemon, TOTAL_CPU_SHARES } from './docker-daemon';
import { SharedCpu, type CpuWork } from './shared-cpu';
import type { SharedHost } from './shared-host';

const DEVELOPER_ERROR = 2;

/** A machine with several invokers. Its Docker creates their containers outside their quotas. */
export interface Machine {
  readonly host: SharedHost;
  readonly dockerCpu: SharedCpu;
}

export interface InvokerOptions {
  readonly id: number;
  readonly hardware: InvokerSpec;
  readonly machine: Machine | undefined;
  readonly platform: Platform;
  readonly queue: EventQueue;
  /** The memory that its containers may take. */
  readonly poolMb: number;
  readonly keepAlive: KeepAliveRule;
  readonly onFinished: (call: SimulatedCall, timing: TimingRecord) => void;
}

/** One invoker's cores and the life of its containers. It does not know how calls reach it. */
export class SimulatedInvoker {
  readonly id: number;
  readonly hardware: InvokerSpec;
  readonly cpu: SharedCpu;
  readonly pool: ContainerPool;
  status: InvokerInfo['status'];
  /**
   * Set by whatever hands it calls. It is called for each call that ends and each container that is
   * removed.
   */
  onRoomFreed: () => void = () => undefined;
  private readonly platform: Platform;
  private readonly queue: EventQueue;
  private readonly docker: DockerDaemon;
  private readonly onFinished: InvokerOptions['onFinished'];
  /** For each shared container that is starting or resuming, the calls that have joined it. */
  private readonly joiners = new Map<Container, SimulatedCall[]>();

  constructor(options: InvokerOptions) {
    const { hardware, machine, platform, queue } = options;
    this.id = options.id;
    this.hardware = hardware;
    this.platform = platform;
    this.queue = queue;
    this.onFinished = options.onFinished;
    this.cpu = new SharedCpu(queue, hardware.cores, hardware.speed, machine?.host);
    this.docker = new DockerDaemon(queue, platform, machine?.dockerCpu ?? this.cpu, !!machine);
    this.status = hardware.joinsAtMs > 0 ? 'down' : 'up';
    this.pool = new ContainerPool(options.poolMb, options.keepAlive);
    this.pool.addIdle(HEALTH_TEST_ACTION, queue.nowMs);
  }

  /**
   * Runs the call in a container that it reuses or creates. Returns false if there is no room for
   * one.
   */
  tryStart(call: SimulatedCall): boolean {
    const { nowMs } = this.queue;
    const acquisition = this.pool.acquire(call.action, nowMs);
    if (!acquisition) return false;
    const { container, cold, victims } = acquisition;
    this.removeFromDocker(victims);
    const idleMs = container.activeCalls === 1 ? nowMs - container.idleSinceMs : -Infinity;
    if (cold || idleMs >= this.platform.pauseGraceMs) {
      if (call.action.maxConcurrent > 1) this.joiners.set(container, []);
      if (cold)
        this.docker.create(call, this.sharesOf(call), () => this.initialise(call, container));
      else this.docker.resume(() => this.onReady(call, container, 0));
    } else if (this.joiners.has(container)) {
      this.joiners.get(container)!.push(call);
    } else {
      this.run(call, container, 0);
    }
    return true;
  }

  /** Going down loses the containers. The calls that it already has still run to their ends. */
  setStatus(status: InvokerInfo['status']): void {
    if (status === 'up' && this.status === 'down') {
      this.removeFromDocker(this.pool.removeIdle(() => true));
      this.pool.addIdle(HEALTH_TEST_ACTION, this.queue.nowMs);
    }
    this.status = status;
  }

  /**
   * Containers have no timers of their own, so whoever is about to look at the pool calls this
   * first.
   */
  removeExpiredContainers(): void {
    this.removeFromDocker(this.pool.removeExpired(this.queue.nowMs));
  }

  private removeFromDocker({ length }: readonly Container[]): void {
    for (let removal = 0; removal < length; removal++) this.docker.remove(() => this.onRoomFreed());
  }

  private initialise(call: SimulatedCall, container: Container): void {
    const startedMs = this.queue.nowMs;
    const initMs = call.initMs + this.platform.initOverheadMs;
    this.cpu.run(workOf(call, initMs, 1, this.sharesOf(call)), () =>
      this.onReady(call, container, this.queue.nowMs - startedMs),
    );
  }

  /** Only the call that started the container has an `initTime`. To the others it was a wait. */
  private onReady(call: SimulatedCall, container: Container, initMs: number): void {
    this.run(call, container, initMs);
    for (const joiner of this.joiners.get(container) ?? []) this.run(joiner, container, 0);
    this.joiners.delete(container);
  }

  private run(call: SimulatedCall, container: Container, initMs: number): void {
    const startedMs = this.queue.nowMs;
    const runMs = call.runMs + this.platform.runOverheadMs;
    const finish = (): void => this.finish(call, container, initMs, startedMs);
    if (call.threads === 0) return this.queue.after(runMs, finish);
    // The shares are the container's, however many calls it runs.
    const shares = this.sharesOf(call) / container.activeCalls;
    this.cpu.run(workOf(call, runMs, call.threads, shares), finish);
  }

  private finish(
    call: SimulatedCall,
    container: Container,
    initMs: number,
    runStartedMs: number,
  ): void {
    this.pool.release(container, this.queue.nowMs);
    if (call.destroysContainer && container.activeCalls === 0) this.pool.remove(container);
    this.onFinished(call, {
      type: 'timing',
      callId: call.callId,
      actionName: call.action.name,
      invoker: this.id,
      waitMs: runStartedMs - initMs - call.arrivedMs,
      initMs,
      runMs: this.queue.nowMs - runStartedMs,
      statusCode: call.destroysContainer ? DEVELOPER_ERROR : 0,
    });
    this.onRoomFreed();
  }

  /** OpenWhisk gives a container CPU shares in proportion to its memory. */
  private sharesOf({ action }: SimulatedCall): number {
    const slots = Math.floor(this.hardware.memoryMb / action.memoryMb);
    return Math.max(2, Math.floor(TOTAL_CPU_SHARES / slots));
  }
}

function workOf(call: SimulatedCall, aloneMs: number, threads: number, shares: number): CpuWork {
  return { coreMs: aloneMs * threads, threads, shares, mode: 'user', account: call };
}
