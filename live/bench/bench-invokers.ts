import { ContainerPool, type Container } from '../../core/openwhisk/container-pool';
import { PROTOCOL_VERSION } from '../../core/protocol/controller-messages';
import { POOL_REPORT_INTERVAL_MS } from '../../core/protocol/pool-reports';
import { removeFrom } from '../../lib/arrays';
import { BENCH_ID, INVOKER_MEMORY_MB, type BenchAction } from './bench-cluster';
import { pace } from './pace';

export interface BenchCall {
  readonly callId: string;
  readonly action: BenchAction;
  readonly invoker: number;
  readonly askedMs: number;
  /** Undefined while it waits for room. */
  run: { container: Container; cold: boolean; startedMs: number } | undefined;
}

interface Invoker {
  readonly id: number;
  readonly pool: ContainerPool;
  /** The controller's calls in flight bound it. */
  readonly runBuffer: BenchCall[];
  seq: number;
  containersMade: number;
}

export interface InvokerOutputs {
  /** Writes to the event stream. */
  readonly report: (text: string) => void;
  /** Writes to Kafka's `events` topic. */
  readonly record?: (text: string) => void;
}

/**
 * Stands in for invokers that have the plugin and keep their containers by OpenWhisk's own rules.
 * Each reports the containers that come and go, and times its calls.
 */
export class BenchInvokers {
  reports = 0;
  private readonly epoch = Date.now();
  private readonly invokers: readonly Invoker[];

  constructor(
    count: number,
    private readonly outputs: InvokerOutputs,
  ) {
    this.invokers = Array.from({ length: count }, (_, id) => {
      const pool = new ContainerPool(INVOKER_MEMORY_MB);
      return { id, pool, runBuffer: [], seq: 0, containersMade: 0 };
    });
  }

  /** Lists the empty pools, and sends signs of life until it is stopped. */
  connect(): () => void {
    const { invokers } = this;
    for (const invoker of invokers) this.report(invoker, '"listed","containers":[],"keeper":null');
    return pace(POOL_REPORT_INTERVAL_MS / invokers.length, (index) => {
      this.report(invokers[index % invokers.length]!, '"alive"');
    });
  }

  admit(call: BenchCall): void {
    const invoker = this.invokers[call.invoker]!;
    if (invoker.runBuffer.length > 0 || !this.tryStart(invoker, call)) invoker.runBuffer.push(call);
  }

  /** The controller decides when a call ends, so one may end before it has found room. */
  complete(call: BenchCall): void {
    const invoker = this.invokers[call.invoker]!;
    const { pool, runBuffer } = invoker;
    const nowMs = performance.now();
    if (call.run) pool.release(call.run.container, nowMs);
    else removeFrom(runBuffer, call);
    this.outputs.record?.(activationEventOf(call, nowMs));
    while (runBuffer[0] && this.tryStart(invoker, runBuffer[0])) runBuffer.shift();
  }

  private tryStart(invoker: Invoker, call: BenchCall): boolean {
    const { action, callId } = call;
    const startedMs = performance.now();
    const acquired = invoker.pool.acquire(action, startedMs);
    if (!acquired) return false;
    const { container, cold, victims } = acquired;
    call.run = { container, cold, startedMs };
    if (!cold) return true;
    for (const { id } of victims) {
      const why = `"loss":"evicted","evictedFor":"${action.name}"`;
      this.report(invoker, `"gone","container":${id},${why}`);
    }
    const id = (container.id = ++invoker.containersMade);
    this.report(
      invoker,
      `"started","container":${id},"action":${action.json},"callId":"${callId}"`,
    );
    return true;
  }

  private report(invoker: Invoker, change: string): void {
    this.reports++;
    const origin = `"from":"${BENCH_ID}","invoker":${invoker.id},"epoch":${this.epoch}`;
    const state = `"seq":${++invoker.seq},"poolMb":${INVOKER_MEMORY_MB},"change":{"is":${change}}`;
    this.outputs.report(`{"v":${PROTOCOL_VERSION},"type":"pool",${origin},${state}}`);
  }
}

/** It has all of OpenWhisk's fields, since the agent parses them all. A start-up takes half the call. */
function activationEventOf(call: BenchCall, nowMs: number): string {
  const { callId, action, invoker, askedMs, run } = call;
  const startedMs = run?.startedMs ?? nowMs;
  const durationMs = Math.floor(nowMs - startedMs);
  const initMs = run?.cold ? Math.max(1, Math.floor(durationMs / 2)) : 0;
  return (
    `{"body":{"activationId":"${callId}","conductor":false,"duration":${durationMs},` +
    `"initTime":${initMs},"kind":"nodejs:20","memory":${action.memoryMb},"name":"${action.name}",` +
    `"size":17,"statusCode":0,"waitTime":${Math.floor(startedMs - askedMs)}},` +
    `"eventType":"Activation","namespace":"bench","source":"invoker${invoker}","subject":"bench",` +
    `"timestamp":${Date.now()},"userId":"23bc46b1-71f6-4ed5-8c54-816aa4f8c502"}`
  );
}
