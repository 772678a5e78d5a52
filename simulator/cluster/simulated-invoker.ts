import {
  ContainerPool,
  HEALTH_TEST_ACTION,
  type Container,
} from '../../core/openwhisk/container-pool';
import type { Loss } from '../../core/protocol/pool-reports';
import type { InvokerInfo } from '../../core/protocol/controller-messages';
import type { TimingRecord } from '../../core/protocol/timing-record';
import type { InvokerSpec, Platform } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedCall } from '../traffic/simulated-call';
import type { ContainerCensus } from './container-census';
import { DockerDaemon, TOTAL_CPU_SHARES, type Creation } from './docker-daemon';
import { fitToHardware } from './hardware';
import { SharedCpu, type CpuWork } from './shared-cpu';
import type { SharedHost } from './shared-host';
import type { UsageMeter } from './usage-meter';

const DEVELOPER_ERROR = 2;
const MIN_EXPIRY_CHECK_GAP_MS = 1000;
/** Covers the rounding in a sum of simulated times. */
const ROUNDING_MS = 1e-4;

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
  readonly idleLifetimeMs: number;
  readonly census: ContainerCensus;
  readonly meter: UsageMeter;
  readonly onFinished: (call: SimulatedCall, timing: TimingRecord) => void;
  readonly onLost: (call: SimulatedCall, invoker: number) => void;
}

/** What the part that chooses an invoker's containers must hear of. */
export interface InvokerListener {
  /** A container has left the pool. */
  onGone?(container: Container, loss: Loss): void;
  /** Docker has removed a container. */
  onRemoved(): void;
  /** An outage has begun, in which it finishes its calls and must take no new ones. */
  onDown?(): void;
  /** An outage has ended. */
  onUp?(): void;
  /** All its containers are gone, and so are the calls that it had accepted. */
  onKilled(): void;
  onRestarted(): void;
}

/**
 * One invoker's cores, Docker and containers. It does not know how calls reach it, or which container
 * should get one.
 */
export class SimulatedInvoker {
  readonly id: number;
  readonly hardware: InvokerSpec;
  readonly queue: EventQueue;
  readonly meter: UsageMeter;
  readonly cpu: SharedCpu;
  readonly pool: ContainerPool;
  listener: InvokerListener | undefined = undefined;
  /** False from a kill until the restart. */
  isRunning = true;
  /** Whether the controller has missed its pings since a kill. */
  isMissed = false;
  private health: InvokerInfo['status'];
  private docker: DockerDaemon;
  private kills = 0;
  /** Kept only if it can be killed. */
  private readonly accepted: Set<SimulatedCall> | undefined;

  constructor(private readonly options: InvokerOptions) {
    const { id, hardware, machine, queue, census, meter } = options;
    this.id = id;
    this.hardware = hardware;
    this.queue = queue;
    this.meter = meter;
    this.cpu = new SharedCpu(queue, hardware.cores, hardware.speed, machine?.host);
    this.docker = this.newDocker();
    this.health = hardware.joinsAtMs > 0 ? 'down' : 'up';
    this.accepted = hardware.restarts && new Set();
    this.pool = new ContainerPool(hardware.memoryMb, options.idleLifetimeMs, (container, loss) => {
      meter.hold(loss ? -container.action.memoryMb : container.action.memoryMb);
      if (loss) this.listener?.onGone?.(container, loss);
      if (container.action === HEALTH_TEST_ACTION) return;
      if (loss) census.remove(container, loss);
      else census.add(container, id);
    });
    this.pool.addIdle(HEALTH_TEST_ACTION, queue.nowMs);
    this.scheduleExpiryCheck();
  }

  /** As the controller sees it. */
  get status(): InvokerInfo['status'] {
    return this.isMissed ? 'down' : this.health;
  }

  /** Going down loses the containers. The calls that it already has still run to their ends. */
  setStatus(status: InvokerInfo['status']): void {
    if (status === 'up' && this.health === 'down' && this.isRunning) {
      this.removeFromDocker(this.pool.removeIdle(() => true).length);
      this.pool.addIdle(HEALTH_TEST_ACTION, this.queue.nowMs);
      this.listener?.onUp?.();
    }
    this.health = status;
    if (status === 'down') this.listener?.onDown?.();
  }

  kill(): void {
    this.isRunning = false;
    this.kills++;
    this.cpu.abandonWork();
    this.docker = this.newDocker();
    for (const container of [...this.pool.containers]) this.pool.remove(container);
    for (const call of this.accepted ?? []) this.options.onLost(call, this.id);
    this.accepted?.clear();
    this.listener?.onKilled();
  }

  restart(): void {
    this.isRunning = true;
    this.isMissed = false;
    this.pool.addIdle(HEALTH_TEST_ACTION, this.queue.nowMs);
    this.listener?.onRestarted();
  }

  /** From now on the call is this invoker's, and is lost if the invoker is killed. */
  accept(call: SimulatedCall): void {
    fitToHardware(call, this.hardware);
    this.accepted?.add(call);
  }

  /** The checks come up to a second late, so whoever is about to look at the pool calls this. */
  removeExpiredContainers(): void {
    this.removeFromDocker(this.pool.removeExpired(this.queue.nowMs).length);
  }

  createContainer(creation: Creation, memoryMb: number, onCreated: () => void): void {
    this.meter.count('containerStarts');
    this.docker.create(creation, this.sharesOf(memoryMb), this.unlessKilled(onCreated));
  }

  resumeContainer(onResumed: () => void): void {
    this.docker.resume(this.unlessKilled(onResumed));
  }

  removeContainer(container: Container, loss?: Loss): void {
    this.pool.remove(container, loss);
    this.removeFromDocker(1);
  }

  removeFromDocker(containers: number): void {
    for (let removal = 0; removal < containers; removal++)
      this.docker.remove(this.unlessKilled(() => this.listener?.onRemoved()));
  }

  /** A step of the invoker's own, which does not happen if it is killed first. */
  after(delayMs: number, step: () => void): void {
    this.queue.after(delayMs, this.unlessKilled(step));
  }

  initialise(call: SimulatedCall, onReady: (initMs: number) => void): void {
    const startedMs = this.queue.nowMs;
    const initMs = call.initMs + this.options.platform.initOverheadMs;
    const work = workOf(call, initMs, 1, this.sharesOf(call.action.memoryMb), undefined);
    this.cpu.run(work, () => onReady(this.queue.nowMs - startedMs));
  }

  /** Runs the call as one of `callsInContainer`. By `onEnded`, its end has been reported. */
  run(call: SimulatedCall, callsInContainer: number, initMs: number, onEnded: () => void): void {
    const startedMs = this.queue.nowMs;
    const { timeoutMs } = call.spec;
    const runMs = call.runMs + this.options.platform.runOverheadMs;
    const finish = this.ending(call, initMs, onEnded);
    if (call.threads === 0) return this.after(Math.min(runMs, timeoutMs ?? runMs), finish);
    // The shares are the container's, however many calls it runs.
    const shares = this.sharesOf(call.action.memoryMb) / callsInContainer;
    const stopAtMs = timeoutMs && startedMs + timeoutMs;
    this.cpu.run(workOf(call, runMs, call.threads, shares, stopAtMs), finish);
  }

  /**
   * The step that ends a run which starts now. It is made here because tsx labels every function that
   * is assigned to a variable, which is slow when done for each call.
   */
  private ending(call: SimulatedCall, initMs: number, onEnded: () => void): () => void {
    const startedMs = this.queue.nowMs;
    return () => {
      this.report(call, initMs, startedMs);
      onEnded();
    };
  }

  private report(call: SimulatedCall, initMs: number, runStartedMs: number): void {
    const runMs = this.queue.nowMs - runStartedMs;
    const { timeoutMs = Infinity } = call.spec;
    if (runMs >= timeoutMs - ROUNDING_MS) {
      // A call that would have reached its limit on any invoker has only itself to blame.
      if (call.warmRunMs < timeoutMs) call.failure = 'timeout';
      call.destroysContainer = true;
    }
    this.accepted?.delete(call);
    this.options.onFinished(call, {
      type: 'timing',
      callId: call.callId,
      actionName: call.action.name,
      invoker: this.id,
      waitMs: runStartedMs - initMs - call.arrivedMs,
      initMs,
      runMs,
      statusCode: call.destroysContainer ? DEVELOPER_ERROR : 0,
    });
  }

  private unlessKilled(step: () => void): () => void {
    if (!this.accepted) return step;
    const { kills } = this;
    return () => (kills === this.kills ? step() : undefined);
  }

  private scheduleExpiryCheck(): void {
    const { nowMs } = this.queue;
    const dueMs = Math.max(nowMs + MIN_EXPIRY_CHECK_GAP_MS, this.pool.earliestExpiryMs(nowMs));
    this.queue.at(dueMs, () => {
      this.removeExpiredContainers();
      this.scheduleExpiryCheck();
    });
  }

  private newDocker(): DockerDaemon {
    const { queue, platform, machine } = this.options;
    return new DockerDaemon(queue, platform, machine?.dockerCpu ?? this.cpu, !!machine);
  }

  /** OpenWhisk gives a container CPU shares in proportion to its memory. */
  private sharesOf(memoryMb: number): number {
    const slots = Math.max(1, Math.floor(this.hardware.memoryMb / memoryMb));
    return Math.max(2, Math.floor(TOTAL_CPU_SHARES / slots));
  }
}

function workOf(
  call: SimulatedCall,
  aloneMs: number,
  threads: number,
  shares: number,
  stopAtMs: number | undefined,
): CpuWork {
  return { coreMs: aloneMs * threads, threads, shares, mode: 'user', account: call, stopAtMs };
}
