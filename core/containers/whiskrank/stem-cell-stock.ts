import { containerKeyOf, sharesContainers } from '../../openwhisk/container-pool';
import { levelTerms, stemCellOf } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import { TIMER_INTERVAL_MS } from '../../protocol/events';
import type { InvokerView } from '../../view/invoker-view';
import type { Pools } from '../pools';
import { ABOVE_ANY_COST, DISPLACEMENT_MARGIN } from './terms';

/** Cold starts count less the longer ago they were, down to 1/e after this long. */
const MEMORY_MS = 900_000;
const REVIEW_INTERVAL_MS = 10_000;
/** About what `docker run` takes, which is what a stem cell saves. */
const CREATE_MS = 500;
/** One that would wait longer for its call is not made. One that has is removed, if it is not the first. */
const LONGEST_WAIT_MS = 3_600_000;
/** A cell whose cold starts have ceased stays only while there is room. */
const UNWANTED_TERMS = levelTerms(ABOVE_ANY_COST, Infinity);
const MAX_SORTS = 32;
const MAX_CELLS = 4;
/**
 * More cold starts than this for each invoker, within about this time, are a storm. A cell then only
 * adds a start-up, and makes the policy take starting for cheap.
 */
const STORM = { coldStarts: 2, withinMs: 3000 };

/** The cold starts of one runtime and size. */
interface Demand {
  readonly cell: Action;
  controller: string;
  coldStarts: number;
  countedAtMs: number;
}

/** Keeps stem cells of the runtimes and sizes that cold starts have lately asked for, where they pay for their room. */
export class StemCellStock {
  private readonly bySort = new Map<string, Demand>();
  private firstMs: number | undefined = undefined;
  private reviews = 0;
  private lately = { coldStarts: 0, atMs: 0 };

  constructor(
    private readonly pools: Pools,
    private readonly worth: number,
  ) {}

  /** The start may have taken one of the invoker's cells, which is then replaced at once. */
  noteColdStart(invoker: InvokerView, action: Action, controller: string, nowMs: number): void {
    if (action.blackbox || this.worth === 0) return;
    this.firstMs ??= nowMs;
    this.lately = { coldStarts: this.lateColdStarts(nowMs) + 1, atMs: nowMs };
    const cell = stemCellOf(action);
    let demand = this.bySort.get(containerKeyOf(cell));
    if (!demand && this.bySort.size >= MAX_SORTS) return;
    demand ??= { cell, controller, coldStarts: 0, countedAtMs: nowMs };
    this.bySort.set(containerKeyOf(cell), demand);
    demand.controller = controller;
    const gapMs = this.gapMsOf(demand, nowMs);
    demand.coldStarts++;
    const hosts = this.pools.hostsFor(controller, demand.cell);
    if (!hosts.includes(invoker) || this.mayBeStorm(hosts.length, nowMs)) return;
    this.fill(invoker, demand, gapMs * hosts.length, nowMs);
  }

  /** Call it every second. The invokers take turns, so that a large cluster causes no stall. */
  review(nowMs: number): void {
    const turns = REVIEW_INTERVAL_MS / TIMER_INTERVAL_MS;
    const turn = this.reviews++ % turns;
    for (const [key, demand] of this.bySort) {
      const gapMs = this.gapMsOf(demand, nowMs);
      if (gapMs > LONGEST_WAIT_MS) {
        this.bySort.delete(key);
        for (const copy of this.pools.copiesOf(demand.cell)) this.pools.keep(copy, UNWANTED_TERMS);
        continue;
      }
      const hosts = this.pools.hostsFor(demand.controller, demand.cell);
      for (const invoker of this.mayBeStorm(hosts.length, nowMs) ? [] : hosts) {
        if (invoker.id % turns === turn) this.fill(invoker, demand, gapMs * hosts.length, nowMs);
      }
    }
  }

  /** The first cold starts of all may be the beginning of one. */
  private mayBeStorm(hosts: number, nowMs: number): boolean {
    const isStorm = this.lateColdStarts(nowMs) > STORM.coldStarts * hosts + 1;
    return isStorm || nowMs - this.firstMs! < STORM.withinMs;
  }

  private lateColdStarts(nowMs: number): number {
    return this.lately.coldStarts * Math.exp((this.lately.atMs - nowMs) / STORM.withinMs);
  }

  /** The mean time between two cold starts of the size in the whole cluster. It ages their count. */
  private gapMsOf(demand: Demand, nowMs: number): number {
    demand.coldStarts *= Math.exp((demand.countedAtMs - nowMs) / MEMORY_MS);
    demand.countedAtMs = nowMs;
    const watchedMs = nowMs - this.firstMs! + REVIEW_INTERVAL_MS;
    return (-MEMORY_MS * Math.expm1(-watchedMs / MEMORY_MS)) / demand.coldStarts;
  }

  /** `gapMs` is between this invoker's cold starts of the size. */
  private fill(invoker: InvokerView, demand: Demand, gapMs: number, nowMs: number): void {
    const { pools } = this;
    const { cell, controller } = demand;
    const cells = invoker.containers.filter(({ action }) => sharesContainers(action, cell));
    // A further cell gets a call only while all the others are being replaced.
    const waitMsAfter = (others: number): number => gapMs * (1 + gapMs / CREATE_MS) ** others;
    const costAfter = (others: number): number =>
      (cell.memoryMb * waitMsAfter(others)) / (this.worth * 2 * CREATE_MS);
    cells.forEach((container, others) => {
      if (!container.terms)
        pools.keep({ invoker, container }, levelTerms(costAfter(others), Infinity));
    });
    if (cells.length >= MAX_CELLS || waitMsAfter(cells.length) > LONGEST_WAIT_MS) return;
    if (!pools.hasCoreToSpare(invoker, nowMs)) return;
    const cost = costAfter(cells.length);
    const terms = levelTerms(cost, cells.length === 0 ? Infinity : LONGEST_WAIT_MS);
    const order = { action: cell, controller, terms, displacesAbove: DISPLACEMENT_MARGIN * cost };
    pools.prepare({ ...order, reason: 'stem-cell' }, nowMs, [invoker]);
  }
}
