import type { Keeper, KeeperDefinition } from '../../core/containers/keeper';
import type { Pools } from '../../core/containers/pools';
import { containerKeyOf, DEFAULT_IDLE_LIFETIME_MS } from '../../core/openwhisk/container-pool';
import { TRAVEL_MS } from '../../core/policies/lookahead/container-value';
import type { KeepTerms } from '../../core/protocol/containers';
import type { Action } from '../../core/protocol/controller-messages';
import { TIMER_INTERVAL_MS } from '../../core/protocol/events';
import type { TrackedCall } from '../../core/view/tracked-call';

const NEVER_MS = 1e9;
const LEAD_MS = 3000;
/** Bounds the search for the next time that a further container would be used. */
const MAX_CALLS_AHEAD = 1000;

interface Calls {
  readonly timesMs: number[];
  /** How many have arrived in the present run. */
  arrived: number;
}

/** Every arrival of one episode, which are the same under any keeper. */
export class Future {
  readonly arrivals: { atMs: number; action: Action; controller: string }[] = [];
  readonly byKey = new Map<string, number[]>();

  /** A keeper that gives no order. Play the episode under it first. */
  readonly recorder: KeeperDefinition = {
    name: 'recorder',
    create: () => ({
      onArrived: ({ action, controller }, atMs): void => {
        const key = containerKeyOf(action);
        this.arrivals.push({ atMs, action, controller });
        if (!this.byKey.get(key)?.push(atMs)) this.byKey.set(key, [atMs]);
      },
    }),
  };

  keeper(levers: Levers): KeeperDefinition {
    return { name: 'foresight', create: (pools) => new Foresight(pools, this, levers) };
  }
}

interface Levers {
  readonly lifetimeMs?: number;
  readonly prepares?: boolean;
}

/** Evicts the container whose next call is furthest off, weighted by its memory, as in Belady's rule. */
class Foresight implements Keeper {
  private readonly calls = new Map<string, Calls>();
  private prepared = 0;

  constructor(
    private readonly pools: Pools,
    private readonly future: Future,
    private readonly levers: Levers,
  ) {
    for (const [key, timesMs] of future.byKey) this.calls.set(key, { timesMs, arrived: 0 });
  }

  onArrived({ action }: { action: Action }): void {
    this.calls.get(containerKeyOf(action))!.arrived++;
  }

  onCompleted({ action }: Readonly<TrackedCall>): void {
    this.pools.copiesOf(action).forEach((copy, others) => {
      const waitMs = this.nextUseMs(action, others) - copy.container.lastUsedMs;
      this.pools.keep(copy, this.termsOf(action, waitMs));
    });
  }

  /** An action's first call is beyond any keeper, since no controller can say how to start it. */
  onTimer(nowMs: number): void {
    const { arrivals } = this.future;
    const untilMs = this.levers.prepares ? nowMs + LEAD_MS + TIMER_INTERVAL_MS : 0;
    while (this.prepared < arrivals.length && arrivals[this.prepared]!.atMs < untilMs) {
      const { atMs, action, controller } = arrivals[this.prepared++]!;
      const has = this.pools.demands.containersOf(action) + this.pools.comingFor(action).ordered;
      if (this.nextUseMs(action, has) > atMs) continue;
      const terms = this.termsOf(action, atMs - nowMs);
      const order = { action, controller, terms, displacesAbove: 2 * terms.costs[0]! };
      const hosts = this.pools.hostsFor(controller, action);
      const calm = hosts.filter((invoker) => this.pools.hasCoreToSpare(invoker, nowMs));
      this.pools.prepare({ ...order, reason: 'rule' }, nowMs, calm);
    }
  }

  /** When a call will next find `others` of its action running, if each takes its usual time. */
  private nextUseMs(action: Action, others: number): number {
    const { timesMs, arrived } = this.calls.get(containerKeyOf(action))!;
    const busyMs = this.pools.demands.of(action.name).runMs.value + TRAVEL_MS;
    const end = Math.min(timesMs.length, arrived + MAX_CALLS_AHEAD);
    for (let at = Math.max(arrived, others); at < end; at++) {
      if (timesMs[at]! - timesMs[at - others]! < busyMs) return timesMs[at]!;
    }
    return NEVER_MS;
  }

  private termsOf({ memoryMb }: Action, waitMs: number): KeepTerms {
    const { lifetimeMs = DEFAULT_IDLE_LIFETIME_MS } = this.levers;
    return { agesMs: [0, waitMs], costs: [memoryMb * waitMs, 0], lifetimeMs, shiftMs: 0 };
  }
}
