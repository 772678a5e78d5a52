import { RecentMap } from '../../lib/recent-map';
import { ProbeOrder } from '../openwhisk/stock-hash';
import type { Action, DrainPhase, InvokerInfo } from '../protocol/controller-messages';
import { DEFAULT_HARDWARE, type MachineFacts } from '../protocol/machine-facts';
import { isPermitted } from '../protocol/wishes';
import type { NodeUse } from './invoker-state';
import type { InvokerView } from './invoker-view';
import { MAX_CONTROLLERS } from './stream-positions';

const MAX_RULES_KEPT = 256;
const MAX_SIZES_KEPT = 64;
const MAX_NODES = 200_000;

/** One of OpenWhisk's two pools, or the invokers with some tags, in order of id. */
export interface InvokerGroup {
  readonly members: readonly InvokerView[];
  readonly probeOrder: ProbeOrder<InvokerView>;
  readonly usable: readonly InvokerView[];
  readonly usableById: ReadonlyMap<number, InvokerView>;
  /** Of every invoker that has any, by id. */
  readonly tags: ReadonlyMap<number, readonly string[]>;
}

export interface InvokerList {
  readonly controller: string;
  readonly epoch: number;
  readonly invokers: InvokerInfo[];
}

interface Listing {
  readonly list: InvokerList;
  /** These are made when a call first needs them, and dropped when an invoker changes. */
  groups: { managed?: SizedGroups; blackbox?: SizedGroups; byRule?: RecentMap<SizedGroups> };
}

/** The usable invokers of one pool or rule, and the groups that are left of them for a call. */
interface SizedGroups {
  readonly whole: InvokerGroup;
  readonly leastMemoryMb: number;
  /** Keyed by the action's memory, or by 0 for any action that fits every invoker. */
  readonly byMemoryMb: Map<number, InvokerGroup>;
}

const EMPTY_GROUP: InvokerGroup = {
  members: [],
  probeOrder: new ProbeOrder([]),
  usable: [],
  usableById: new Map(),
  tags: new Map(),
};
const UNDECLARED: MachineFacts = {};

/** The group with only some of its usable invokers left. */
export function narrowed(group: InvokerGroup, usable: readonly InvokerView[]): InvokerGroup {
  return { ...group, usable, usableById: new Map(usable.map((invoker) => [invoker.id, invoker])) };
}

/**
 * Every invoker that has been heard of, and which of them a call may use. Health is kept by
 * controller: one that is starting lists as down the invokers that it has not yet heard from.
 */
export class InvokerRegistry {
  /** As the last controller to change it has said. */
  readonly drains = new Map<InvokerView, DrainPhase>();
  private readonly byId: (InvokerView | undefined)[] = [];
  private readonly known: InvokerView[] = [];
  /** The newest last. */
  private readonly listings = new Map<string, Listing>();
  private readonly nodes = new RecentMap<NodeUse>(MAX_NODES);
  /** Listed as up, but away or stalled. */
  private readonly avoided = new Set<InvokerView>();

  constructor(private readonly create: (id: number) => InvokerView) {}

  all(): readonly InvokerView[] {
    return this.known;
  }

  get(id: number): InvokerView {
    let invoker = this.byId[id];
    if (!invoker) this.known.push((invoker = this.byId[id] = this.create(id)));
    return invoker;
  }

  describe(id: number, machine = UNDECLARED): InvokerView {
    const invoker = this.get(id);
    const { node, hardware = DEFAULT_HARDWARE } = machine;
    if (node !== invoker.machine.node) {
      invoker.node = (node && this.nodes.get(node)) || { ...invoker.node };
      if (node) this.nodes.set(node, invoker.node);
    }
    invoker.machine = machine;
    invoker.work.hardware = hardware;
    return invoker;
  }

  /**
   * The invokers that a call may use. Required tags take the place of the pools, as they do in the
   * plugin. An invoker must be up and large enough, and is left out while it is drained, away or
   * stalled, unless no other remains.
   */
  groupFor(controller: string, action: Action): InvokerGroup {
    const listing = this.listings.get(controller);
    if (!listing) return EMPTY_GROUP;
    const { whole, leastMemoryMb, byMemoryMb } = this.sizedGroupsOf(listing, action);
    const neededMb = action.memoryMb > leastMemoryMb ? action.memoryMb : 0;
    if (neededMb === 0 && this.avoided.size === 0) return whole;
    let group = byMemoryMb.get(neededMb);
    if (!group) {
      const large = whole.usable.filter(({ memoryMb }) => memoryMb >= neededMb);
      const responsive = large.filter((invoker) => !this.avoided.has(invoker));
      if (byMemoryMb.size >= MAX_SIZES_KEPT) byMemoryMb.clear();
      byMemoryMb.set(neededMb, (group = narrowed(whole, responsive[0] ? responsive : large)));
    }
    return group;
  }

  isAvoided(invoker: InvokerView): boolean {
    return this.avoided.has(invoker);
  }

  leaving(): InvokerView[] {
    return [...this.drains.keys()].filter((invoker) => this.drains.get(invoker) === 'leaving');
  }

  /** Whether the operator is taking it out of service, or has. */
  isGoing(invoker: InvokerView): boolean {
    return this.drains.size > 0 && (this.drains.get(invoker) ?? 'returning') !== 'returning';
  }

  update({ controller, epoch, invokers }: InvokerList, nowMs: number): void {
    const earlier = this.listings.get(controller)?.list;
    const before = new Map(
      earlier?.epoch === epoch ? earlier.invokers.map((info) => [info.id, info]) : [],
    );
    for (const info of invokers) {
      if (info !== before.get(info.id)) this.follow(info, before.get(info.id), nowMs);
    }
    this.listings.delete(controller);
    if (this.listings.size >= MAX_CONTROLLERS) {
      this.listings.delete(this.listings.keys().next().value!);
    }
    this.listings.set(controller, { list: { controller, epoch, invokers }, groups: {} });
  }

  noteCompletion(invoker: InvokerView, nowMs: number): void {
    invoker.responsiveness.noteCompleted();
    if (this.avoided.size > 0) this.setAvoided(invoker, invoker.responsiveness.isAway(nowMs));
  }

  passTime(nowMs: number): void {
    const stalled = this.known.filter((invoker) => invoker.isStalled(nowMs));
    // If most are stalled, the cause is one that they share, and the rest could not take their
    // calls.
    const areFew = stalled.length > 0 && 2 * stalled.length <= this.known.length;
    const shunned = areFew ? new Set(stalled) : undefined;
    for (const invoker of this.known) {
      const { responsiveness } = invoker;
      const isAvoided = responsiveness.isAway(nowMs) || shunned?.has(invoker) === true;
      if (isAvoided) responsiveness.disturbedUntilMs = nowMs;
      this.setAvoided(invoker, isAvoided);
    }
  }

  /**
   * Changes to a list that we do not have are ignored. There is then a gap, and its snapshot brings
   * the whole list.
   */
  amend(changes: InvokerList, nowMs: number): void {
    const list = this.listings.get(changes.controller)?.list;
    if (list?.epoch !== changes.epoch) return;
    const byId = new Map([...list.invokers, ...changes.invokers].map((info) => [info.id, info]));
    this.update({ ...list, invokers: [...byId.values()].sort((a, b) => a.id - b.id) }, nowMs);
  }

  /** Each controller's latest list, the newest last. */
  lists(): InvokerList[] {
    return [...this.listings.values()].map(({ list }) => list);
  }

  private follow(info: InvokerInfo, before: InvokerInfo | undefined, nowMs: number): void {
    const invoker = this.get(info.id);
    const { pool, responsiveness } = invoker;
    if (info.status !== 'down' && info.memoryMb !== invoker.memoryMb) {
      invoker.resize(info.memoryMb);
      this.dropGroups();
    }
    if (info.drain) this.drains.set(invoker, info.drain);
    else if (this.drains.size > 0) this.drains.delete(invoker);
    const wasHeard = before !== undefined && isHeard(before);
    if (wasHeard && !isHeard(info)) {
      invoker.loseReports(nowMs);
      pool.fallSilent(nowMs);
      responsiveness.fallSilent(nowMs);
    } else if (isHeard(info) && responsiveness.isSilent) {
      pool.loseSight(nowMs);
      responsiveness.hearAgain(nowMs);
    }
    if (info.status === 'up' && before?.status !== 'up') {
      pool.passHealthTest(nowMs);
      responsiveness.noteCompleted();
    }
    this.setAvoided(invoker, responsiveness.isAway(nowMs));
  }

  private setAvoided(invoker: InvokerView, isAvoided: boolean): void {
    if (isAvoided === (this.avoided.size > 0 && this.avoided.has(invoker))) return;
    if (isAvoided) this.avoided.add(invoker);
    else this.avoided.delete(invoker);
    this.dropGroups();
  }

  private dropGroups(): void {
    for (const listing of this.listings.values()) listing.groups = {};
  }

  private sizedGroupsOf({ list, groups }: Listing, action: Action): SizedGroups {
    const requires = action.wishes?.requires;
    if (!requires?.length) {
      const pool = action.blackbox ? 'blackbox' : 'managed';
      return (groups[pool] ??= this.sizedGroups(list.invokers.filter((info) => info[pool])));
    }
    const rule = JSON.stringify(requires);
    groups.byRule ??= new RecentMap(MAX_RULES_KEPT);
    let sized = groups.byRule.get(rule);
    if (!sized) {
      sized = this.sizedGroups(list.invokers.filter(({ tags }) => isPermitted(requires, tags)));
      groups.byRule.set(rule, sized);
    }
    return sized;
  }

  private sizedGroups(infos: readonly InvokerInfo[]): SizedGroups {
    const up = infos.filter(({ status }) => status === 'up');
    const inService = up.filter(({ drain }) => drain !== 'drained');
    const usable = (inService[0] ? inService : up).map(({ id }) => this.get(id));
    const members = infos.map(({ id }) => this.get(id));
    const tags = new Map(infos.flatMap(({ id, tags }) => (tags ? [[id, tags] as const] : [])));
    return {
      whole: narrowed(
        { ...EMPTY_GROUP, members, probeOrder: new ProbeOrder(members), tags },
        usable,
      ),
      leastMemoryMb: usable.reduce((least, { memoryMb }) => Math.min(least, memoryMb), Infinity),
      byMemoryMb: new Map(),
    };
  }
}

function isHeard({ status, silent }: InvokerInfo): boolean {
  return status !== 'down' && !silent;
}
