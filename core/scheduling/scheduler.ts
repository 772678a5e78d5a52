import { andThen, type Awaitable } from '../../lib/awaitable';
import { having } from '../../lib/hooks';
import type { Policy } from '../policies/policy';
import { isFromController, type ClusterEvent, type EventOf } from '../protocol/events';
import type { ClusterView } from '../view/cluster-view';
import type { Answer, Command } from './commands';
import { Decider, type DeciderOptions } from './decider';
import type { Extension } from './extension';
import { HeldCallReleaser } from './held-call-releaser';
import { HeldCalls } from './held-calls';
import { SHORTEST_RUN_FIRST } from './shortest-run-first';

const NO_COMMANDS: readonly Command[] = [];

export type Commands = Awaitable<readonly Command[]>;

/** How far an event is acted on. It reaches the view in every case. */
export type Handling =
  /** Calls are answered, held and released. */
  | 'decide'
  /** No call is decided, as on a standby or when nobody waits any more, but a gap is repaired. */
  | 'follow'
  /** The event is history, and leads to no command. */
  | 'replay';

/** Maps timestamped events to commands. It does no I/O and reads no clock. */
export class Scheduler {
  readonly held = new HeldCalls();
  private readonly releaser: HeldCallReleaser;
  private readonly workers: readonly Required<Pick<Extension, 'betweenDecisions'>>[];
  private policy!: Policy;
  private decider!: Decider;

  constructor(
    readonly view: ClusterView,
    private readonly extensions: readonly Extension[],
    policy: Policy,
    options?: DeciderOptions,
  ) {
    for (const extension of extensions) view.addObserver(extension);
    view.addObserver({
      onArrived: (event, nowMs) => this.policy.observer?.onArrived?.(event, nowMs),
      onSettled: (call) => this.policy.observer?.onSettled?.(call),
    });
    this.workers = having(extensions, 'betweenDecisions');
    this.releaser = new HeldCallReleaser(view, this.held, (arrival, nowMs, holding) =>
      this.decider.decide(arrival, nowMs, holding),
    );
    this.usePolicy(policy, options);
  }

  /** Held calls stay, for the new policy to release. */
  usePolicy(policy: Policy, options?: DeciderOptions): void {
    this.policy = policy;
    for (const extension of this.extensions) extension.onPolicy?.(policy);
    this.held.order = policy.releaseOrder ?? SHORTEST_RUN_FIRST;
    this.decider = new Decider(this.view, policy, this.extensions, options);
  }

  /**
   * The one way in for every event. The caller awaits the result before it passes on the next event,
   * except for samples and timing records: they lead to no command, and may come at any moment.
   */
  handle(event: ClusterEvent, nowMs: number, handling: Handling = 'decide'): Commands {
    const isNew = this.view.apply(event, nowMs);
    if (handling === 'replay' || event.type === 'sample' || event.type === 'timing') {
      return NO_COMMANDS;
    }
    const repair = this.repairAfter(event, nowMs);
    const commands = isNew && handling === 'decide' ? this.decide(event, nowMs) : NO_COMMANDS;
    return repair ? andThen(commands, (decided) => [...decided, repair]) : commands;
  }

  private decide(event: ClusterEvent, nowMs: number): Commands {
    if (event.type === 'arrived') return this.answer(event, nowMs);
    // One piece of work an event, so that none of it delays the next arrival for long.
    for (const extension of this.workers) {
      const work = extension.betweenDecisions(nowMs);
      if (work) return work.then(() => this.reviewHeldCalls(event, nowMs));
    }
    return this.reviewHeldCalls(event, nowMs);
  }

  private answer(arrival: EventOf<'arrived'>, nowMs: number): Commands {
    const call =
      this.policy.holds &&
      !arrival.shadow &&
      this.held.add(arrival, this.view.demands.of(arrival.action.name), nowMs);
    if (call) return this.releaser.afterJoining(call, nowMs);
    return andThen(this.decider.decide(arrival, nowMs), asCommands);
  }

  private reviewHeldCalls(event: ClusterEvent, nowMs: number): Commands {
    const { held, releaser, policy } = this;
    switch (event.type) {
      case 'placed':
        // The plugin may have placed a held call by itself.
        if (held.size > 0) held.remove(event.callId);
        return NO_COMMANDS;
      case 'completed':
        return held.size > 0 ? releaser.afterFreeing(event.invoker, nowMs) : NO_COMMANDS;
      case 'pool':
        return held.size > 0 && event.change.is === 'ready'
          ? releaser.afterFreeing(event.invoker, nowMs)
          : NO_COMMANDS;
      case 'timer':
        policy.planner?.revise?.(this.view, held.countsByAction(), nowMs);
        return held.size > 0
          ? releaser.afterTimer(policy.planner !== undefined, nowMs)
          : NO_COMMANDS;
      case 'wake':
        return releaser.afterWakeUp(nowMs) ?? NO_COMMANDS;
      default:
        return NO_COMMANDS;
    }
  }

  /** A gap in a controller's events calls for a snapshot, and one in an invoker's for a listing. */
  private repairAfter(event: ClusterEvent, nowMs: number): Command | undefined {
    if (event.type === 'pool' && this.view.invokers.get(event.invoker).claimListingRequest(nowMs)) {
      return { type: 'request-listing', invoker: event.invoker };
    }
    if (!isFromController(event)) return undefined;
    const { controller } = event;
    const isDue = this.view.positions.claimSnapshotRequest(controller, nowMs);
    return isDue ? { type: 'request-snapshot', controller } : undefined;
  }
}

function asCommands(answer: Answer): Command[] {
  return [answer];
}
