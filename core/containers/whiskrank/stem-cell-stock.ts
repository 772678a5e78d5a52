import { sharesContainers } from '../../openwhisk/container-pool';
import { levelTerms, stemCellOf } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { InvokerView } from '../../view/invoker-view';
import type { Pools } from '../pools';
import { DISPLACEMENT_MARGIN } from './terms';

/** Cold starts count less the longer ago they were, down to 1/e after this long. */
const MEMORY_MS = 900_000;
const REVIEW_INTERVAL_MS = 10_000;
/** About what `docker run` takes, which is what a stem cell saves. */
const CREATE_MS = 500;
/** One that would wait longer for its call is not made, and one that has is removed. */
const LONGEST_WAIT_MS = 3_600_000;
const MAX_SIZES = 16;
const MAX_CELLS = 4;

/** The cold starts of one size of container. */
interface Demand {
  readonly cell: Action;
  controller: string;
  coldStarts: number;
  countedAtMs: number;
}

/** Keeps stem cells of the sizes that cold starts have lately asked for, where they pay for their room. */
export class StemCellStock {
  private readonly bySize = new Map<number, Demand>();
  private firstMs: number | undefined = undefined;
  private reviewedAtMs = -Infinity;

  constructor(
    private readonly pools: Pools,
    private readonly worth: number,
  ) {}

  /** The start may have taken one of the invoker's cells, which is then replaced at once. */
  noteColdStart(invoker: InvokerView, action: Action, controller: string, nowMs: number): void {
    const { memoryMb, blackbox } = action;
    if (blackbox || this.worth === 0) return;
    this.firstMs ??= nowMs;
    let demand = this.bySize.get(memoryMb);
    if (!demand && this.bySize.size >= MAX_SIZES) return;
    demand ??= { cell: stemCellOf(memoryMb), controller, coldStarts: 0, countedAtMs: nowMs };
    this.bySize.set(memoryMb, demand);
    demand.controller = controller;
    const gapMs = this.gapMsOf(demand, nowMs);
    demand.coldStarts++;
    const hosts = this.pools.hostsFor(controller, demand.cell);
    if (hosts.includes(invoker)) this.fill(invoker, demand.cell, gapMs * hosts.length, nowMs);
  }

  review(nowMs: number): void {
    if (nowMs - this.reviewedAtMs < REVIEW_INTERVAL_MS) return;
    this.reviewedAtMs = nowMs;
    for (const demand of this.bySize.values()) {
      const gapMs = this.gapMsOf(demand, nowMs);
      if (gapMs > LONGEST_WAIT_MS) this.bySize.delete(demand.cell.memoryMb);
      const hosts = this.pools.hostsFor(demand.controller, demand.cell);
      for (const invoker of hosts) this.fill(invoker, demand.cell, gapMs * hosts.length, nowMs);
    }
  }

  /** The mean time between two cold starts of the size in the whole cluster. It ages their count. */
  private gapMsOf(demand: Demand, nowMs: number): number {
    demand.coldStarts *= Math.exp((demand.countedAtMs - nowMs) / MEMORY_MS);
    demand.countedAtMs = nowMs;
    const watchedMs = nowMs - this.firstMs! + REVIEW_INTERVAL_MS;
    return (-MEMORY_MS * Math.expm1(-watchedMs / MEMORY_MS)) / demand.coldStarts;
  }

  /** `gapMs` is between this invoker's cold starts of the size. */
  private fill(invoker: InvokerView, cell: Action, gapMs: number, nowMs: number): void {
    const cells = invoker.containers.filter(({ action }) => sharesContainers(action, cell)).length;
    // A further cell gets a call only while all the others are being replaced.
    const waitMs = gapMs * (1 + gapMs / CREATE_MS) ** cells;
    if (cells >= MAX_CELLS || waitMs > LONGEST_WAIT_MS) return;
    if (!this.pools.hasCoreToSpare(invoker, nowMs)) return;
    const cost = (cell.memoryMb * waitMs) / (this.worth * 2 * CREATE_MS);
    const terms = levelTerms(cost, LONGEST_WAIT_MS);
    const displacesAbove = DISPLACEMENT_MARGIN * cost;
    this.pools.prepare([invoker], { action: cell, terms, displacesAbove }, nowMs);
  }
}
