import { sharesContainers, type Container } from '../openwhisk/container-pool';
import { keepingCostOf } from '../openwhisk/keep-terms';
import type { KeepTerms, PoolCommand, Preparation } from '../protocol/containers';
import type { Action } from '../protocol/controller-messages';
import type { ClusterView } from '../view/cluster-view';
import type { FunctionDemands } from '../view/function-demands';
import type { InvokerView } from '../view/invoker-view';
import type { TrackedCall } from '../view/tracked-call';

/** One container of an action. */
export interface Copy {
  readonly invoker: InvokerView;
  readonly container: Container;
}

/** The pools of the invokers that report theirs, as a keeper sees and commands them. */
export class Pools {
  /** The preparations of one moment, which no report shows yet. They would all go to one host. */
  private readonly ordered = new WeakMap<InvokerView, { atMs: number; actions: Action[] }>();

  constructor(
    private readonly view: ClusterView,
    private readonly send: (invokerId: number, command: PoolCommand) => void,
  ) {}

  get demands(): FunctionDemands {
    return this.view.demands;
  }

  /** Those that report their pools, and that a controller would send the action's calls to. */
  hostsFor(controller: string, action: Action): InvokerView[] {
    return this.view.invokers.groupFor(controller, action).usable.filter((one) => one.reported);
  }

  /** The container that the call ran in, if that is now idle and can be commanded. */
  leftIdleBy({ container, invokerId }: Readonly<TrackedCall>): Copy | undefined {
    if (container?.id === undefined || container.activeCalls > 0) return undefined;
    return { invoker: this.view.invokers.get(invokerId), container };
  }

  /** Those that can be commanded, busy or idle, the last used first. */
  copiesOf(action: Action): Copy[] {
    const copies: Copy[] = [];
    for (const id of this.demands.of(action.name).containersByInvoker.keys()) {
      const invoker = this.view.invokers.get(id);
      for (const container of invoker.containers) {
        if (container.id === undefined || !sharesContainers(container.action, action)) continue;
        copies.push({ invoker, container });
      }
    }
    return copies.sort((a, b) => b.container.lastUsedMs - a.container.lastUsedMs);
  }

  /** Terms that the container already has are not sent again. */
  keep({ invoker, container }: Copy, terms: KeepTerms): void {
    if (container.terms === terms || container.id === undefined) return;
    container.terms = terms;
    this.send(invoker.id, { type: 'keep', container: container.id, terms });
  }

  release({ invoker, container }: Copy): void {
    this.send(invoker.id, { type: 'release', container: container.id! });
  }

  resume({ invoker, container }: Copy, nowMs: number): void {
    if (container.id === undefined) return;
    container.idleSinceMs = nowMs;
    this.send(invoker.id, { type: 'resume', container: container.id });
  }

  /** Starts one more container, on the host where room is cheapest. Returns whether any had room. */
  prepare(
    hosts: readonly InvokerView[],
    preparation: Omit<Preparation, 'copies'>,
    nowMs: number,
  ): boolean {
    const { action, displacesAbove } = preparation;
    let best: InvokerView | undefined;
    let leastLoss = Infinity;
    for (const invoker of hosts) {
      const neededMb = action.memoryMb + memoryMbOf(this.orderedFor(invoker, nowMs));
      const victims = invoker.reported!.roomFor(neededMb, displacesAbove);
      if (!victims || invoker.hasQueue) continue;
      const loss = victims.length > 0 ? lossOf(victims, nowMs) : neededMb - freeMbOf(invoker);
      if (!best || loss < leastLoss) [best, leastLoss] = [invoker, loss];
    }
    if (!best) return false;
    const ordered = [...this.orderedFor(best, nowMs), action];
    this.ordered.set(best, { atMs: nowMs, actions: ordered });
    const all = [...best.containers.map((container) => container.action), ...ordered];
    const copies = all.filter((other) => sharesContainers(other, action)).length;
    this.send(best.id, { type: 'prepare', ...preparation, copies });
    return true;
  }

  /** A start-up that takes a core from a call costs more than it could save. */
  hasCoreToSpare(invoker: InvokerView, nowMs: number): boolean {
    const { wantedCores, outsideThreads, cores } = invoker.forecastAt(nowMs);
    const startUps = invoker.reported!.preparing + this.orderedFor(invoker, nowMs).length;
    return wantedCores + outsideThreads + startUps < Math.max(cores - 1, cores / 2);
  }

  private orderedFor(invoker: InvokerView, nowMs: number): readonly Action[] {
    const ordered = this.ordered.get(invoker);
    return ordered?.atMs === nowMs ? ordered.actions : [];
  }
}

/** The cheaper a container is to keep, the more is lost with it. */
function lossOf(victims: readonly Container[], nowMs: number): number {
  let loss = 0;
  for (const victim of victims) {
    loss += victim.action.memoryMb / Math.max(1, keepingCostOf(victim, nowMs));
  }
  return loss;
}

function freeMbOf({ poolMb, containers }: InvokerView): number {
  return poolMb - memoryMbOf(containers.map(({ action }) => action));
}

function memoryMbOf(actions: readonly Action[]): number {
  return actions.reduce((totalMb, { memoryMb }) => totalMb + memoryMb, 0);
}
