import {
  ContainerPool,
  HEALTH_TEST_ACTION,
  MIN_ACTION_MEMORY_MB,
  type Container,
} from '../../core/openwhisk/container-pool';
import type { InvokerInfo } from '../../core/protocol/controller-messages';
import type { TimingRecord } from '../../core/protocol/timing-record';
import type { InvokerSpec, Platform } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import { Fifo } from '../../lib/fifo';
import { fitToHardware } from './hardware';
import { SharedCpu, type CpuWork } from './shared-cpu';
import type { SharedHost } from './shared-host';
import type { SimulatedCall } from '../traffic/simulated-call';

const TOTAL_CPU_SHARES = 1024;
/** OpenWhisk's `concurrent-peek-factor`. */
const PEEK_FACTOR = 0.5;
const DEVELOPER_ERROR = 2;

export interface InvokerSettings extends Platform {
  /** The most calls that any action may run in one container. */
  readonly concurrencyLimit: number;
  readonly largestFunctionMb: number;
}

/** A machine with several invokers. Its Docker creates their containers outside their quotas. */
export interface Machine {
  readonly host: SharedHost;
  readonly docker: SharedCpu;
}

/** One OpenWhisk invoker: its intake from Kafka, its run buffer and its containers' life cycle. */
export class SimulatedInvoker {
  readonly cpu: SharedCpu;
  private readonly docker: SharedCpu;
  readonly pool: ContainerPool;
  status: InvokerInfo['status'];
  private readonly topic = new Fifo<SimulatedCall>();
  private readonly runBuffer: SimulatedCall[] = [];
  private readonly maxCredits: number;
  private credits: number;
  private readonly waitingDockerRuns = new Fifo<() => void>();
  private activeDockerRuns = 0;
  /** For each shared container that is starting or resuming, the calls that have joined it. */
  private readonly joiners = new Map<Container, SimulatedCall[]>();

  constructor(
    readonly id: number,
    readonly hardware: InvokerSpec,
    private readonly platform: InvokerSettings,
    private readonly queue: EventQueue,
    private readonly onFinished: (call: SimulatedCall, timing: TimingRecord) => void,
    machine?: Machine,
  ) {
    this.cpu = new SharedCpu(queue, hardware.cores, hardware.speed, machine?.host);
    this.docker = machine?.docker ?? this.cpu;
    this.status = hardware.joinsAtMs > 0 ? 'down' : 'up';
    const idleLifetimeMs = platform.pauseGraceMs + platform.idleTimeoutMs;
    // The simulator lets no call fail, so stem cells leave room for the largest function.
    const spareMb = Math.max(0, hardware.memoryMb - platform.largestFunctionMb);
    const poolMb = hardware.memoryMb - Math.min(spareMb, platform.stemCellMb);
    this.pool = new ContainerPool(poolMb, idleLifetimeMs);
    this.pool.addIdle(HEALTH_TEST_ACTION, queue.nowMs);
    const maxContainers = Math.floor(hardware.memoryMb / MIN_ACTION_MEMORY_MB);
    this.maxCredits = Math.floor(
      maxContainers * Math.max(1, platform.concurrencyLimit * PEEK_FACTOR),
    );
    this.credits = this.maxCredits;
  }

  receive(call: SimulatedCall): void {
    fitToHardware(call, this.hardware);
    this.removeExpiredContainers();
    this.topic.push(call);
    this.admitFromTopic();
  }

  /** Going down loses the containers. The calls that it already has still run to their ends. */
  setStatus(status: InvokerInfo['status']): void {
    if (status === 'up' && this.status === 'down') {
      this.reportRemovals(this.pool.removeIdle(() => true).length);
      this.pool.addIdle(HEALTH_TEST_ACTION, this.queue.nowMs);
    }
    this.status = status;
  }

  removeExpiredContainers(): void {
    this.reportRemovals(this.pool.removeExpired(this.queue.nowMs).length);
  }

  private admitFromTopic(): void {
    while (this.credits > 0 && this.topic.size > 0) this.admit(this.topic.shift()!);
  }

  private admit(call: SimulatedCall): void {
    this.credits--;
    // Behind a waiting call it waits too, even if its own container is idle.
    if (this.runBuffer.length > 0 || !this.tryStart(call)) this.runBuffer.push(call);
  }

  /**
   * Follows each finished or removed container. A credit returns only once the buffer is empty,
   * so a backlog narrows the intake until removals widen it again.
   */
  private retryBufferOrFeed(): void {
    while (this.runBuffer.length > 0) {
      if (!this.tryStart(this.runBuffer[0]!)) return;
      this.runBuffer.shift();
    }
    this.credits = Math.min(this.maxCredits, this.credits + 1);
    this.admitFromTopic();
  }

  private reportRemovals(count: number): void {
    for (let removal = 0; removal < count; removal++) {
      this.askDocker(this.platform.removeMs, () => this.retryBufferOrFeed());
    }
  }

  /** On a shared host it is work, which competes with every start-up there. */
  private askDocker(aloneMs: number, onDone: () => void): void {
    if (this.docker === this.cpu) return this.queue.after(aloneMs, onDone);
    this.docker.run(
      { coreMs: aloneMs, threads: 1, shares: TOTAL_CPU_SHARES, mode: 'kernel' },
      onDone,
    );
  }

  private tryStart(call: SimulatedCall): boolean {
    const { nowMs } = this.queue;
    const acquisition = this.pool.acquire(call.action, nowMs);
    if (!acquisition) return false;
    const { container, cold, victims } = acquisition;
    this.reportRemovals(victims.length);
    const { pauseGraceMs, resumeMs } = this.platform;
    const isPaused = container.activeCalls === 1 && nowMs - container.idleSinceMs >= pauseGraceMs;
    if (cold || isPaused) {
      if (call.action.maxConcurrent > 1) this.joiners.set(container, []);
      if (cold) this.create(call, () => this.initialise(call, container));
      else this.askDocker(resumeMs, () => this.onReady(call, container, 0));
    } else if (this.joiners.has(container)) {
      this.joiners.get(container)!.push(call);
    } else {
      this.run(call, container, 0);
    }
    return true;
  }

  private create(call: SimulatedCall, onCreated: () => void): void {
    if (!call.createDelayMs) return this.dockerRun(call, onCreated);
    this.queue.after(call.createDelayMs, () => this.dockerRun(call, onCreated));
  }

  /** Only the call that started the container has an `initTime`. To the others it was a wait. */
  private onReady(call: SimulatedCall, container: Container, initMs: number): void {
    this.run(call, container, initMs);
    for (const joiner of this.joiners.get(container) ?? []) this.run(joiner, container, 0);
    this.joiners.delete(container);
  }

  private dockerRun(call: SimulatedCall, onCreated: () => void): void {
    if (this.activeDockerRuns >= this.platform.parallelRuns) {
      this.waitingDockerRuns.push(() => this.dockerRun(call, onCreated));
      return;
    }
    this.activeDockerRuns++;
    this.docker.run(this.workOf(call, call.createMs, 1, 'kernel'), () => {
      this.activeDockerRuns--;
      this.waitingDockerRuns.shift()?.();
      onCreated();
    });
  }

  private initialise(call: SimulatedCall, container: Container): void {
    const startedMs = this.queue.nowMs;
    const initMs = call.initMs + this.platform.initOverheadMs;
    this.cpu.run(this.workOf(call, initMs, 1, 'user'), () =>
      this.onReady(call, container, this.queue.nowMs - startedMs),
    );
  }

  private run(call: SimulatedCall, container: Container, initMs: number): void {
    const startedMs = this.queue.nowMs;
    const runMs = call.runMs + this.platform.runOverheadMs;
    if (call.threads === 0) {
      this.queue.after(runMs, () => this.finish(call, container, initMs, startedMs));
      return;
    }
    const work = this.workOf(call, runMs, call.threads, 'user');
    // The shares are the container's, however many calls it runs.
    const shares = work.shares / container.activeCalls;
    this.cpu.run(container.activeCalls > 1 ? { ...work, shares } : work, () =>
      this.finish(call, container, initMs, startedMs),
    );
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
    this.retryBufferOrFeed();
  }

  private workOf(
    call: SimulatedCall,
    aloneMs: number,
    threads: number,
    mode: CpuWork['mode'],
  ): CpuWork {
    // A shared host's Docker has no container's shares.
    const isDockers = mode === 'kernel' && this.docker !== this.cpu;
    const slots = isDockers ? 1 : Math.floor(this.hardware.memoryMb / call.action.memoryMb);
    const shares = Math.max(2, Math.floor(TOTAL_CPU_SHARES / slots));
    return { coreMs: aloneMs * threads, threads, shares, mode, account: call };
  }
}
