import { removeFrom } from '../../lib/arrays';
import { sharesContainers, type Container, type PoolListener } from '../openwhisk/container-pool';
import { PAUSE_GRACE_MS } from '../openwhisk/invoker-defaults';
import { keptRunningAtMs } from '../openwhisk/keep-terms';
import { SlotLedger } from '../openwhisk/slot-ledger';
import type { Action } from '../protocol/controller-messages';
import type { HostSample } from '../protocol/host-sample';
import type { MachineFacts } from '../protocol/machine-facts';
import type { ChangeOf, Loss, PoolReport } from '../protocol/pool-reports';
import { Backlog } from './backlog';
import { MAX_JOBS_PLAYED, type CpuModel } from './cpu-sharing';
import type { FunctionDemand, FunctionDemands } from './function-demands';
import { IdleLifetime, type LifetimeCeiling } from './idle-lifetime';
import { InvokerForecast } from './invoker-forecast';
import type { InvokerState, NodeUse } from './invoker-state';
import { InvokerWork } from './invoker-work';
import { LatestSample, type SampleReader } from './latest-sample';
import { ReportedPool } from './reported-pool';
import { Responsiveness } from './responsiveness';
import { RunningJob } from './running-job';
import { ShadowPool } from './shadow-pool';
import type { TrackedCall } from './tracked-call';
import type { ViewedPool } from './viewed-pool';

/**
 * Where no collector reports, each container of the default size is taken to have a core. Too few
 * would have policies start containers to escape a contention that is not there.
 */
const AMPLE_CORES_PER_MB = 1 / 256;

const LISTING_RETRY_MS = 1000;

interface InvokerListener {
  onInferredLoss(container: Container, loss: Loss): void;
  /** `reported` has been replaced. */
  onReportingChange(): void;
}

/**
 * One invoker: the controller's exact count of its memory, and a copy of its container pool, which is
 * inferred unless the invoker reports it.
 */
export class InvokerView implements InvokerState {
  callsInFlight = 0;
  queuedDemands: readonly FunctionDemand[] = [];
  machine: MachineFacts = {};
  node: NodeUse = { lastUsedMs: -Infinity };
  private readonly sample = new LatestSample();
  private readonly ledger = new SlotLedger();
  private readonly runBuffer = new Set<TrackedCall>();
  /**
   * Calls that we have only answered. They are kept out of the pool, because an eviction could not
   * be undone if one went elsewhere.
   */
  private readonly provisional: TrackedCall[] = [];
  private readonly forecast: InvokerForecast;
  /** NaN once something has changed. */
  private forecastAtMs = NaN;

  readonly pool: ShadowPool;
  /** It takes the place of `pool` from the invoker's listing on, until a report is missed. */
  reported: ReportedPool | undefined = undefined;
  private viewed: ViewedPool;
  /** The calls that have a container of `viewed`. */
  private readonly running: TrackedCall[] = [];
  /** The timer at which it was last found not to be stalled. */
  private clearedAtMs = NaN;
  /** Undefined once a container has come or gone. */
  private knownDemands: readonly FunctionDemand[] | undefined = undefined;
  private demandsGeneration = 0;
  private listingAskedAtMs = -Infinity;
  readonly responsiveness = new Responsiveness();
  readonly work: InvokerWork;
  readonly backlog: Backlog;

  constructor(
    readonly id: number,
    private readonly demands: FunctionDemands,
    private readonly tracksWork: boolean,
    lifetimeCeiling: LifetimeCeiling,
    cpuModel: CpuModel,
    private readonly listener: InvokerListener,
  ) {
    this.forecast = new InvokerForecast(cpuModel);
    this.work = new InvokerWork(demands);
    this.backlog = new Backlog(this.work);
    this.viewed = this.pool = new ShadowPool(new IdleLifetime(lifetimeCeiling), this.count);
  }

  get containers(): readonly Container[] {
    return this.viewed.containers;
  }

  /** They are kept, since every decision needs them of every candidate. */
  get containerDemands(): readonly FunctionDemand[] {
    const { demands } = this;
    if (this.knownDemands && this.demandsGeneration === demands.generation)
      return this.knownDemands;
    this.demandsGeneration = demands.generation;
    return (this.knownDemands = this.containers.map(({ action }) => demands.of(action.name)));
  }

  get samples(): number {
    return this.sample.count;
  }

  get sampledAtMs(): number | undefined {
    return this.sample.atMs;
  }

  get memoryMb(): number {
    return this.pool.memoryMb;
  }

  get poolMb(): number {
    return this.pool.memoryMb - this.viewed.stemCellMb;
  }

  get unreservedMb(): number {
    return this.pool.memoryMb - this.ledger.reservedMb;
  }

  /**
   * While the run buffer has calls, even a call that has a warm container must wait behind them.
   */
  get hasQueue(): boolean {
    return this.runBuffer.size > 0;
  }

  get idleContainers(): Container[] {
    return this.viewed.containers.filter((container) => container.activeCalls === 0);
  }

  /** Those that run, and then those in the run buffer. */
  get placedCalls(): readonly Readonly<TrackedCall>[] {
    return [...this.running, ...this.runBuffer];
  }

  slotsFor({ memoryMb, maxConcurrent }: Action): number {
    return maxConcurrent * Math.max(1, Math.floor(this.memoryMb / memoryMb));
  }

  hasRoomFor(action: Action): boolean {
    const costMb = this.ledger.costMb(action);
    return costMb === 0 || costMb <= this.unreservedMb;
  }

  warmSlots(action: Action): number {
    let slots = this.viewed.warmSlots(action);
    for (const call of this.provisional) {
      if (sharesContainers(call.action, action)) slots--;
    }
    return Math.max(0, slots);
  }

  idleMsOf(action: Action, nowMs: number): number {
    const container = this.viewed.nextFor(action);
    if (container?.activeCalls !== 0) return 0;
    const idleMs = Math.max(0, nowMs - container.idleSinceMs);
    const isRunning = container.terms && nowMs - keptRunningAtMs(container, nowMs) < PAUSE_GRACE_MS;
    return isRunning ? Math.min(idleMs, PAUSE_GRACE_MS - 1) : idleMs;
  }

  victimsFor(action: Action): readonly Container[] {
    return this.viewed.victimsFor(action);
  }

  mayStillHave(action: Action): boolean {
    return this.viewed.mayStillHave(action);
  }

  wouldQueue(action: Action): boolean {
    if (this.runBuffer.size > 0) return true;
    const costMb = this.ledger.costMb(action);
    // The controller does not count stem cells, but the invoker does.
    const fits = costMb === 0 || costMb <= this.unreservedMb - this.viewed.stemCellMb;
    if (fits || this.warmSlots(action) > 0) return false;
    return this.provisional.length > 0 || this.viewed.victimsFor(action).length === 0;
  }

  mayBeRunning(demand: FunctionDemand): boolean {
    return this.provisional.length > 0 || demand.containersByInvoker.has(this.id);
  }

  forecastAt(nowMs: number): InvokerForecast {
    if (this.forecastAtMs === nowMs) return this.forecast;
    this.forecastAtMs = nowMs;
    let jobs = this.work.jobsAt(nowMs);
    if (this.provisional.length > 0) jobs = jobs.concat(this.provisionalJobs());
    this.forecast.update(jobs, this.work.host, this.work.pace);
    return this.forecast;
  }

  freshSample(nowMs: number): HostSample | undefined {
    return this.sample.freshAt(nowMs);
  }

  fromSample(derive: SampleReader, nowMs: number): readonly number[] | undefined {
    return this.sample.derive(derive, nowMs);
  }

  recordSample(sample: HostSample, nowMs: number): void {
    this.sample.record(sample, nowMs);
    this.forecastAtMs = NaN;
    if (this.tracksWork) this.work.recordSample(sample, nowMs);
  }

  assumeOutsideLoad(shareOfCores: number): void {
    this.work.host.outsideThreads = shareOfCores * this.work.host.cores;
    this.forecastAtMs = NaN;
  }

  resize(memoryMb: number): void {
    this.pool.resize(memoryMb);
    this.work.host.outsideWeight = Math.max(1, memoryMb);
    this.guessCores(AMPLE_CORES_PER_MB);
  }

  guessCores(coresPerMb: number): void {
    const { host } = this.work;
    if (host.isSampled || this.memoryMb === 0) return;
    host.cores = coresPerMb * this.memoryMb;
    this.forecastAtMs = NaN;
  }

  /** Whether its calls have stopped completing, by what they are known to take. */
  isStalled(nowMs: number): boolean {
    const { work, callsInFlight } = this;
    if (nowMs === this.clearedAtMs || !this.responsiveness.hasEnoughToJudge) return false;
    return this.responsiveness.isStalled(nowMs, ({ action, guessedCold }) => {
      const demand = this.demands.of(action.name);
      if (demand.runMs.count === 0) return Infinity;
      const startMs = guessedCold ? work.startMsOf(demand, callsInFlight) : 0;
      return startMs + work.runMsOf(demand, callsInFlight);
    });
  }

  countProvisionally(call: TrackedCall): void {
    this.reserve(call);
    this.provisional.push(call);
  }

  /** The call may have been counted provisionally. */
  admit(call: TrackedCall): void {
    if (removeFrom(this.provisional, call)) this.forecastAtMs = NaN;
    else this.reserve(call);
    if (this.runBuffer.size > 0 || !this.tryStart(call, call.placedAtMs)) this.enqueue(call);
    this.node.lastUsedMs = call.placedAtMs;
    if (!this.tracksWork) return;
    this.backlog.noteAdmitted(call.action);
    this.responsiveness.notePlaced(call);
    this.demands.of(call.action.name).lastInvokerId = this.id;
  }

  /** Stops counting a call. `containerKept` is false when it ended without a clean ack. */
  release(call: TrackedCall, nowMs: number, containerKept: boolean): void {
    this.callsInFlight--;
    this.forecastAtMs = NaN;
    this.ledger.release(call.action);
    if (call.stage === 'provisional') {
      removeFrom(this.provisional, call);
      return;
    }
    // A call that we believed queued has run after all, and has left a container.
    const wasQueued = call.stage === 'queued' && this.dequeue(call);
    if (wasQueued && containerKept) this.tryStart(call, call.placedAtMs);
    if (call.job) this.work.finish(call.job, nowMs);
    if (removeFrom(this.running, call)) this.viewed.release(call, nowMs, containerKept);
    if (this.runBuffer.size > 0 || wasQueued) this.drainRunBuffer(nowMs);
  }

  takeListing(
    report: PoolReport,
    listing: ChangeOf<'listed'>,
    clock: { readonly nowMs: number },
  ): void {
    this.viewed.forgetContainers();
    this.reported = new ReportedPool(clock, this.count, report, listing);
    this.useViewed(this.reported);
    this.applyReport(report, clock.nowMs);
  }

  /** As `ReportedPool.apply`. */
  applyReport(report: PoolReport, nowMs: number, call?: TrackedCall): Container | undefined {
    const container = this.reported!.apply(report, this.memoryMb, call);
    if (this.runBuffer.size > 0) this.drainRunBuffer(nowMs);
    return container;
  }

  /** Goes back to inferring the pool, from what was last reported. */
  loseReports(nowMs: number): void {
    if (!this.reported) return;
    const { idleContainers } = this;
    this.reported.forgetContainers();
    this.reported = undefined;
    this.pool.restoreIdle(idleContainers);
    this.pool.loseSight(nowMs);
    this.useViewed(this.pool);
  }

  /** For an invoker that has just reported. It is true at most once a second, while none is had. */
  claimListingRequest(nowMs: number): boolean {
    if (this.reported || nowMs - this.listingAskedAtMs < LISTING_RETRY_MS) return false;
    this.listingAskedAtMs = nowMs;
    return true;
  }

  passTime(nowMs: number): void {
    if (this.reported?.hasFallenSilent(nowMs)) this.loseReports(nowMs);
    this.pool.passTime(nowMs);
    // The registry asks every invoker in one step, which is short if they know the answer.
    if (!this.isStalled(nowMs)) this.clearedAtMs = nowMs;
  }

  private useViewed(pool: ViewedPool): void {
    this.viewed = pool;
    this.knownDemands = undefined;
    this.listener.onReportingChange();
    for (const call of this.running)
      pool.seat(Object.assign(call, { basis: undefined, victims: [] }));
  }

  private readonly count: PoolListener = (container, loss) => {
    this.knownDemands = undefined;
    if (this.tracksWork) this.demands.countContainer(container.action, this.id, loss ? -1 : 1);
    if (loss && !this.reported) this.listener.onInferredLoss(container, loss);
  };

  private drainRunBuffer(nowMs: number): void {
    for (const waiting of this.runBuffer) {
      if (!this.tryStart(waiting, nowMs)) break;
      this.dequeue(waiting);
    }
    this.noteQueue();
  }

  private reserve(call: TrackedCall): void {
    this.callsInFlight++;
    this.forecastAtMs = NaN;
    this.ledger.reserve(call.action);
  }

  private provisionalJobs(): RunningJob[] {
    return this.provisional.slice(0, MAX_JOBS_PLAYED).map(({ action }) => {
      const cold = this.viewed.warmSlots(action) === 0;
      const demand = this.demands.of(action.name);
      return new RunningJob(demand, action.memoryMb, cold, this.work.scaleOf(demand));
    });
  }

  private enqueue(call: TrackedCall): void {
    const { action } = call;
    call.stage = 'queued';
    this.runBuffer.add(call);
    this.noteQueue();
    if (this.tracksWork)
      this.backlog.add(call, this.demands.of(action.name), this.slotsFor(action));
  }

  private dequeue(call: TrackedCall): boolean {
    this.backlog.remove(call);
    return this.runBuffer.delete(call);
  }

  private noteQueue(): void {
    if (!this.tracksWork) return;
    const queued: FunctionDemand[] = [];
    for (const { action } of this.runBuffer) {
      if (queued.push(this.demands.of(action.name)) === MAX_JOBS_PLAYED) break;
    }
    this.queuedDemands = queued;
  }

  private tryStart(call: TrackedCall, nowMs: number): boolean {
    if (!this.viewed.start(call, nowMs)) return false;
    call.stage = 'running';
    this.running.push(call);
    call.startedAtMs = nowMs;
    if (this.tracksWork) this.work.start(call, nowMs);
    return true;
  }
}
