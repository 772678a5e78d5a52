import type { Action, InvokerInfo } from '../protocol/controller-messages';
import { DEFAULT_HARDWARE, type MachineFacts } from '../protocol/machine-facts';
import { isPermitted } from '../protocol/wishes';
import { RecentMap } from '../recent-map';
import type { InvokerView, NodeUse } from './invoker-view';
import { MAX_CONTROLLERS } from './stream-positions';

const MAX_RULES_KEPT = 256;
const MAX_NODES = 200_000;

/** One of OpenWhisk's two pools, or the invokers with some tags, in order of id. */
export interface InvokerGroup {
  readonly members: readonly InvokerView[];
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
  readonly managed: InvokerGroup;
  readonly blackbox: InvokerGroup;
  readonly byRule: RecentMap<InvokerGroup>;
}

const EMPTY_GROUP: InvokerGroup = {
  members: [],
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
  private readonly byId: (InvokerView | undefined)[] = [];
  private readonly known: InvokerView[] = [];
  /** The newest last. */
  private readonly listings = new Map<string, Listing>();
  private readonly nodes = new RecentMap<NodeUse>(MAX_NODES);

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

  /** The hard filter. Required tags take the place of the pools, as they do in the plugin. */
  groupFor(controller: string, action: Action): InvokerGroup {
    const listing = this.listings.get(controller);
    if (!listing) return EMPTY_GROUP;
    const requires = action.wishes?.requires;
    if (!requires?.length) return action.blackbox ? listing.blackbox : listing.managed;
    const rule = JSON.stringify(requires);
    let group = listing.byRule.get(rule);
    if (!group) {
      group = this.groupOf(listing.list.invokers.filter(({ tags }) => isPermitted(requires, tags)));
      listing.byRule.set(rule, group);
    }
    return group;
  }

  update({ controller, epoch, invokers }: InvokerList, nowMs: number): void {
    const earlier = this.listings.get(controller)?.list;
    const before = new Map(earlier?.epoch === epoch ? earlier.invokers.map(statusById) : []);
    for (const { id, status, memoryMb } of invokers) {
      const invoker = this.get(id);
      const statusBefore = before.get(id) ?? 'down';
      if (status !== 'down') invoker.resize(memoryMb);
      if (status === 'down' && statusBefore !== 'down') invoker.loseContainers();
      if (status === 'up' && statusBefore !== 'up') invoker.passHealthTest(nowMs);
    }
    this.listings.delete(controller);
    if (this.listings.size >= MAX_CONTROLLERS) {
      this.listings.delete(this.listings.keys().next().value!);
    }
    this.listings.set(controller, {
      list: { controller, epoch, invokers },
      managed: this.groupOf(invokers.filter(({ managed }) => managed)),
      blackbox: this.groupOf(invokers.filter(({ blackbox }) => blackbox)),
      byRule: new RecentMap(MAX_RULES_KEPT),
    });
  }

  /** Changes to a list that we lack are left to the snapshot that the gap calls for. */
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

  private groupOf(infos: readonly InvokerInfo[]): InvokerGroup {
    const usable = infos.filter(({ status }) => status === 'up').map(({ id }) => this.get(id));
    const members = infos.map(({ id }) => this.get(id));
    const tags = new Map(infos.flatMap(({ id, tags }) => (tags ? [[id, tags] as const] : [])));
    return narrowed({ ...EMPTY_GROUP, members, tags }, usable);
  }
}

function statusById({ id, status }: InvokerInfo): [number, InvokerInfo['status']] {
  return [id, status];
}
