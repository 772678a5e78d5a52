import { removeFrom } from '../../../lib/arrays';
import { sum } from '../../../lib/statistics';
import type { Planner } from '../../policies/policy';
import type { Action } from '../../protocol/controller-messages';
import { preferencesMet, preferred } from '../../scheduling/preferences';
import type { ClusterView } from '../../view/cluster-view';
import { narrowed, type InvokerGroup } from '../../view/invoker-registry';
import type { InvokerView } from '../../view/invoker-view';
import type { TrackedCall } from '../../view/tracked-call';
import { FunctionPlan } from './function-plan';
import type { ScalingRule } from './scaling-rules';

/** Further functions may use every invoker. */
const MAX_PLANS = 2000;
/** The cap for all functions in one revision, so that a revision delays no answer for long. */
const MAX_NEW_REPLICAS = 16;
/** A function that has been silent for this long gives up its last replica. */
const SCALE_TO_ZERO_MS = 60_000;
/** HeROsim's keep-alive in its HeROfake scenario: how long a spare replica must have been idle. */
const KEEP_ALIVE_MS = 5000;
const NO_CALLS: ReadonlyMap<number, number> = new Map();

/**
 * HeROfake's equation 5. A replica is a function's claim on one invoker, for one container's
 * memory; the function may use the invokers on which it has one.
 */
export class Autoscaler implements Planner {
  private readonly plans = new Map<string, FunctionPlan>();
  private readonly claimedMb = new Map<InvokerView, number>();

  constructor(private readonly rule: ScalingRule) {}

  narrow(group: InvokerGroup, action: Action, nowMs: number, view: ClusterView): InvokerGroup {
    if (!this.plans.has(action.name) && this.plans.size >= MAX_PLANS) return group;
    const plan = this.plans.get(action.name) ?? new FunctionPlan(action, group, nowMs);
    this.plans.set(action.name, Object.assign(plan, { action, group, calledAtMs: nowMs }));
    this.dropUnusable(plan);
    if (this.isOutclassed(plan)) {
      for (const replica of plan.replicas.keys()) this.dropReplica(plan, replica);
    }
    if (plan.replicas.size === 0) this.addReplica(plan, view, nowMs);
    const starter = plan.unstarted.shift();
    return narrowed(group, starter ? [starter] : [...plan.replicas.keys()].sort(byId));
  }

  revise(view: ClusterView, heldCalls: ReadonlyMap<string, number>, nowMs: number): void {
    const inFlight = callsByActionAndInvoker(view);
    let allowance = MAX_NEW_REPLICAS;
    for (const [name, plan] of this.plans) {
      const calls = inFlight.get(name) ?? NO_CALLS;
      plan.sample(calls, heldCalls.get(name) ?? 0);
      const spare = this.spareByHardware(plan, view);
      let surplus = sum(spare.values());
      for (; surplus < 0 && allowance > 0; surplus++, allowance--) {
        const [neediest, count] = [...spare].reduce((a, b) => (b[1] < a[1] ? b : a));
        if (!this.addReplica(plan, view, nowMs, neediest)) break;
        spare.set(neediest, count + 1);
      }

      const isSilent = nowMs - plan.calledAtMs > SCALE_TO_ZERO_MS;
      for (const [invoker, replica] of [...plan.replicas].reverse()) {
        if (calls.has(invoker.id)) replica.usedAtMs = nowMs;
        const { hardware } = invoker.work;
        const isSpare = surplus > 0 && spare.get(hardware)! > 0 && plan.replicas.size > 1;
        if (nowMs - replica.usedAtMs <= KEEP_ALIVE_MS || !(isSpare || isSilent)) continue;
        this.dropReplica(plan, invoker);
        spare.set(hardware, spare.get(hardware)! - 1);
        surplus--;
      }
      if (plan.replicas.size === 0) this.plans.delete(name);
    }
  }

  /** A short call can come and go between two revisions, and still keeps its replica alive. */
  onSettled({ action, invokerId, placedAtMs }: Readonly<TrackedCall>): void {
    const plan = this.plans.get(action.name);
    const invoker = plan?.group.usableById.get(invokerId);
    const replica = invoker && plan?.replicas.get(invoker);
    if (replica) replica.usedAtMs = Math.max(replica.usedAtMs, placedAtMs);
  }

  /** How many more replicas it has on each class than its calls there need. */
  private spareByHardware(plan: FunctionPlan, view: ClusterView): Map<string, number> {
    const demand = view.demands.of(plan.action.name);
    const spare = new Map<string, number>();
    for (const replica of plan.replicas.keys()) {
      const { hardware } = replica.work;
      if (!spare.has(hardware)) {
        const threshold = this.rule.threshold(replica, demand, plan.group.usable);
        spare.set(hardware, -Math.ceil(plan.concurrencyOn(hardware) / threshold || 0));
      }
      spare.set(hardware, spare.get(hardware)! + 1);
    }
    return spare;
  }

  /**
   * As in HeROsim, a further replica is of the class that is short of one. Another class stands in
   * once that is used up. Where no invoker has memory left to claim, only a first replica is made.
   */
  private addReplica(
    plan: FunctionPlan,
    view: ClusterView,
    nowMs: number,
    hardware?: string,
  ): boolean {
    const { action, group, replicas } = plan;
    const others = group.usable.filter((invoker) => !replicas.has(invoker));
    const eligible = this.rule.eligible(group.usable);
    const wanted = preferred(narrowed(group, others), action).usable;
    const hasMemory = (invoker: InvokerView): boolean => this.hasMemory(invoker, action);
    const free = eligible.filter((invoker) => !replicas.has(invoker) && hasMemory(invoker));
    const choices = [
      wanted.filter((invoker) => hasMemory(invoker) && preferencesMet(invoker, group, action) > 0),
      free.filter(({ work }) => work.hardware === hardware),
      free,
      replicas.size === 0 ? eligible : [],
    ];
    const suitable = choices.find(({ length }) => length > 0);
    if (!suitable) return false;
    const demand = view.demands.of(action.name);
    const replica = this.rule.choose(suitable, { action, demand, nowMs });
    replicas.set(replica, { memoryMb: action.memoryMb, usedAtMs: nowMs });
    plan.unstarted.push(replica);
    this.claim(replica, action.memoryMb);
    return true;
  }

  private hasMemory(invoker: InvokerView, { memoryMb }: Action): boolean {
    return (this.claimedMb.get(invoker) ?? 0) + memoryMb <= invoker.memoryMb;
  }

  /** Whether a free invoker meets more of its preferences than any replica, as after an update. */
  private isOutclassed({ action, group, replicas }: FunctionPlan): boolean {
    const wanted = preferred(group, action);
    const free = wanted !== group && wanted.usable.find((on) => this.hasMemory(on, action));
    if (!free) return false;
    const met = preferencesMet(free, group, action);
    return [...replicas.keys()].every((replica) => preferencesMet(replica, group, action) < met);
  }

  private dropUnusable(plan: FunctionPlan): void {
    for (const replica of plan.replicas.keys()) {
      if (!plan.group.usableById.has(replica.id)) this.dropReplica(plan, replica);
    }
  }

  private dropReplica({ replicas, unstarted }: FunctionPlan, replica: InvokerView): void {
    this.claim(replica, -replicas.get(replica)!.memoryMb);
    replicas.delete(replica);
    removeFrom(unstarted, replica);
  }

  private claim(invoker: InvokerView, changeMb: number): void {
    this.claimedMb.set(invoker, (this.claimedMb.get(invoker) ?? 0) + changeMb);
  }
}

function callsByActionAndInvoker(view: ClusterView): Map<string, Map<number, number>> {
  const byAction = new Map<string, Map<number, number>>();
  for (const { action, invokerId } of view.callsInFlight()) {
    const calls = byAction.get(action.name) ?? new Map<number, number>();
    byAction.set(action.name, calls.set(invokerId, (calls.get(invokerId) ?? 0) + 1));
  }
  return byAction;
}

function byId(a: InvokerView, b: InvokerView): number {
  return a.id - b.id;
}
