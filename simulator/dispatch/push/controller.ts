import type { KeeperDefinition } from '../../../core/containers/keeper';
import { poolSizes } from '../../../core/openwhisk/invoker-pools';
import type { PoolCommand } from '../../../core/protocol/containers';
import { PROTOCOL_VERSION } from '../../../core/protocol/controller-messages';
import {
  TIMER,
  TIMER_INTERVAL_MS,
  WAKE,
  type ClusterEvent,
  type EventOf,
} from '../../../core/protocol/events';
import type { TimingRecord } from '../../../core/protocol/timing-record';
import type { Command, DeclineCommand, PlaceCommand } from '../../../core/scheduling/commands';
import type { Scheduler } from '../../../core/scheduling/scheduler';
import { andThen, type Awaitable } from '../../../lib/awaitable';
import { InputError } from '../../../lib/input-error';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import { SimulatedCollector } from '../../cluster/simulated-collector';
import type { SimulatedCall } from '../../traffic/simulated-call';
import type { Dispatcher } from '../dispatcher';
import { KafkaIntake } from './kafka-intake';
import type { KeeperLink } from './kept-pool';
import { KeptBackEvents } from './kept-back-events';
import { StandingAnswers } from './standing-answers';
import { StartUps } from './start-ups';
import type { StockFallback } from './stock-fallback';
import { UnplacedCalls } from './unplaced-calls';

const v = PROTOCOL_VERSION;
const controller = '0';
const epoch = 0;
const ANSWER_WITHIN_MS = 50;

export interface PushOptions {
  readonly scheduler: Pick<Scheduler, 'handle'>;
  readonly fallback: StockFallback;
  /**
   * Samples are most of the events, so they are left out for a scheduler that does not read them.
   */
  readonly sendsSamples: boolean;
  /** What asking the scheduler adds to each call. */
  readonly pluginMs: number;
  /** Keeping track of standing answers takes time, so it is left out where none will come. */
  readonly answersStand?: boolean;
  /** With one, every invoker reports its pool and takes commands. */
  readonly keeper?: Pick<KeeperDefinition, 'name' | 'makesStemCells'>;
  /** Hears every event before the scheduler does. */
  readonly onEvent?: (event: ClusterEvent, atMs: number) => void;
}

/**
 * The classic controller with the plugin, which pushes each call to an invoker's topic. The scheduler
 * is told exactly what the plugin, the collectors and Kafka would tell the agent.
 */
export class PushController implements Dispatcher {
  private readonly intakes: readonly KafkaIntake[];
  private readonly unplaced: UnplacedCalls;
  private readonly startUps: StartUps | undefined;
  private readonly standing: StandingAnswers | undefined;
  private readonly keptBack: KeptBackEvents;
  private seq = 0;
  private wakeAtMs = NaN;

  constructor(
    private readonly cluster: SimulatedCluster,
    private readonly options: PushOptions,
  ) {
    this.unplaced = new UnplacedCalls(cluster.platform.maxHeld);
    this.standing = options.answersStand ? new StandingAnswers(cluster) : undefined;
    this.keptBack = new KeptBackEvents(cluster.queue, (event) => this.tell(event));
    const concurrencyLimit = Math.max(...cluster.functions.map((spec) => spec.concurrency ?? 1));
    const { keeper } = options;
    this.startUps = keeper && new StartUps();
    const link: KeeperLink | undefined = keeper && {
      keeper: { name: keeper.name, makesStemCells: keeper.makesStemCells ?? false },
      report: (report) => cluster.queue.after(cluster.platform.ackMs, () => this.ask(report)),
      startUpOf: (action) => this.startUps!.drawFor(action),
    };
    this.intakes = cluster.invokers.map(
      (invoker) => new KafkaIntake(invoker, cluster, concurrencyLimit, link),
    );
  }

  start(phases: readonly number[]): void {
    const { invokers, queue } = this.cluster;
    this.onStatusChange();
    for (const invoker of this.options.sendsSamples ? invokers : []) {
      if (!invoker.hardware.collector) continue;
      this.startCollector(new SimulatedCollector(invoker), phases[invoker.id]!);
    }
    queue.every(TIMER_INTERVAL_MS, TIMER_INTERVAL_MS, () => this.ask(TIMER));
  }

  submit(call: SimulatedCall): Awaitable<void> {
    this.startUps?.remember(call);
    const invoker = this.standing?.take(call);
    if (invoker !== undefined) return this.followStandingAnswer(call, invoker);
    const holdWithinMs = this.unplaced.canHold(call) ? this.cluster.platform.maxHoldMs : 0;
    this.unplaced.add(call);
    this.keptBack.flush();
    return this.ask({
      v,
      type: 'arrived',
      controller,
      epoch,
      seq: ++this.seq,
      callId: call.callId,
      action: call.action,
      lineage: call.lineage,
      answerWithinMs: ANSWER_WITHIN_MS,
      holdWithinMs,
    });
  }

  acknowledge(timing: TimingRecord): Awaitable<void> {
    if (this.cluster.platform.timingRecords) this.tell(timing);
    return this.complete(timing.callId, timing.invoker, 'ok');
  }

  giveUp(callId: string, invoker: number): Awaitable<void> {
    return this.complete(callId, invoker, 'forced');
  }

  /** A command takes as long to reach its invoker as a call does, and a report as an ack does. */
  command(invoker: number, command: PoolCommand): void {
    const { queue, platform } = this.cluster;
    queue.after(platform.dispatchMs, () => this.intakes[invoker]!.obey(command));
  }

  onStatusChange(): void {
    const { length } = this.cluster.invokers;
    const sizes = poolSizes(length, this.cluster.platform.managedFraction);
    const invokers = this.cluster.invokers.map(({ id, status, hardware: { memoryMb, tags } }) => {
      const pools = { managed: id < sizes.managed, blackbox: id >= length - sizes.blackbox };
      return { id, status, memoryMb, ...pools, ...(tags && { tags }) };
    });
    this.keptBack.flush();
    this.tell({ v, type: 'invokers', controller, epoch, seq: ++this.seq, invokers });
  }

  private complete(callId: string, invoker: number, outcome: 'ok' | 'forced'): Awaitable<void> {
    const seq = ++this.seq;
    const event = {
      v,
      type: 'completed',
      controller,
      epoch,
      seq,
      callId,
      invoker,
      outcome,
    } as const;
    const stands = this.standing?.completed(callId, invoker, outcome === 'ok');
    if (stands && this.unplaced.isEmpty) return this.keptBack.add(event);
    this.keptBack.flush();
    return this.ask(event);
  }

  private startCollector(collector: SimulatedCollector, phase: number): void {
    const { queue, platform } = this.cluster;
    const { sampleIntervalMs, sampleDelayMs } = platform;
    this.tell(collector.sample(sampleIntervalMs));
    queue.every(sampleIntervalMs, phase * sampleIntervalMs, () => {
      const sample = collector.sample(sampleIntervalMs);
      queue.after(sampleDelayMs, () => this.tell(sample));
    });
  }

  /** Passes on an event, and obeys the commands that it leads to. */
  private ask(event: ClusterEvent): Awaitable<void> {
    const { nowMs } = this.cluster.queue;
    this.options.onEvent?.(event, nowMs);
    return andThen(this.options.scheduler.handle(event, nowMs), this.obey);
  }

  /** Passes on an event that calls for no decision. */
  private tell(event: EventOf<'invokers' | 'placed' | 'completed' | 'sample' | 'timing'>): void {
    const { nowMs } = this.cluster.queue;
    this.options.onEvent?.(event, nowMs);
    void this.options.scheduler.handle(event, nowMs, 'follow');
  }

  private readonly obey = (commands: readonly Command[]): void => {
    for (const command of commands) {
      if (command.type === 'decline') this.fallBack(command);
      if (command.type === 'request-listing') this.command(command.invoker, { type: 'list' });
      if (command.type === 'wake') this.wakeAt(command.atMs);
      if (command.type === 'hold') this.unplaced.hold(command.arrival.callId);
      if (command.type === 'place') this.place(command);
    }
  };

  /** With no invoker to take the call, OpenWhisk answers 503. */
  private fallBack({ arrival, reason, detail }: DeclineCommand): void {
    // The plugin would fall back for a broken policy too, but that would hide the fault.
    if (reason !== 'guard' && reason !== 'no-usable-invoker') {
      throw new InputError(`the policy failed: ${detail}`);
    }
    const invoker = reason === 'guard' ? this.options.fallback.invokerFor(arrival) : undefined;
    if (invoker === undefined) this.cluster.fail(this.unplaced.take(arrival.callId), 'refused');
    else this.place({ arrival, ranked: [invoker] }, reason);
  }

  private wakeAt(atMs: number): void {
    this.wakeAtMs = atMs;
    this.cluster.queue.at(atMs, () => (this.wakeAtMs === atMs ? this.ask(WAKE) : undefined));
  }

  private place(
    { arrival, ranked, standsMs }: Pick<PlaceCommand, 'arrival' | 'ranked' | 'standsMs'>,
    fallback: string | null = null,
  ): void {
    const call = this.unplaced.take(arrival.callId);
    const invoker = this.firstThatFits(ranked, call);
    this.standing?.placed(call, invoker, invoker === ranked[0] ? standsMs : 0);
    this.keptBack.flush();
    this.tell(this.dispatch(call, invoker, fallback, this.options.pluginMs));
  }

  private followStandingAnswer(call: SimulatedCall, invoker: number): void {
    const pluginMs = Math.min(this.options.pluginMs, this.cluster.platform.standingPluginMs);
    this.standing?.placed(call, invoker);
    this.keptBack.add({ ...this.dispatch(call, invoker, null, pluginMs), standing: true });
  }

  /** Sends the call on its way, and returns the event that says so. */
  private dispatch(
    call: SimulatedCall,
    invoker: number,
    fallback: string | null,
    pluginMs: number,
  ): EventOf<'placed'> {
    const { queue, platform } = this.cluster;
    const { callId, action, lineage } = call;
    const waitedMs = (call.heldMs = queue.nowMs - call.arrivedMs);
    const transferMs = call.transferMsTo?.(invoker) ?? 0;
    const onTheWayMs = pluginMs + platform.dispatchMs + transferMs + (call.delayMs ?? 0);
    queue.after(onTheWayMs, () => this.intakes[invoker]!.receive(call));
    const seq = ++this.seq;
    return {
      v,
      type: 'placed',
      controller,
      epoch,
      seq,
      callId,
      action,
      invoker,
      lineage,
      fallback,
      waitedMs,
    };
  }

  /**
   * The plugin checks this again too, since a call cannot start on an invoker that is too small.
   */
  private firstThatFits(ranked: readonly number[], { spec }: SimulatedCall): number {
    for (const id of ranked) {
      if (spec.memoryMb <= this.cluster.invokers[id]!.hardware.memoryMb) return id;
    }
    throw new InputError(`the policy failed: it chose an invoker too small for ${spec.name}`);
  }
}
