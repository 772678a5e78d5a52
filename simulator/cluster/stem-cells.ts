import type { Action } from '../../core/protocol/controller-messages';
import { mean } from '../../lib/statistics';
import type { StemCellSpec } from '../../workloads/platform';
import type { FunctionSpec } from '../../workloads/workload';
import type { SimulatedInvoker } from './simulated-invoker';

/** OpenWhisk's `prewarm-expiration-check-interval`. */
const CHECK_INTERVAL_MS = 600_000;

/** The stem cells of one size. */
interface Stock {
  readonly spec: StemCellSpec;
  readonly createMs: number;
  /** When each of the ready ones was asked for, the oldest first. */
  readySinceMs: number[];
  starting: number;
  /** Cold starts of its size that found none, since the last check. */
  misses: number;
}

/** The pool whose memory the stem cells take. */
export interface StemCellRoom {
  hasRoomFor(memoryMb: number): boolean;
  onHeldChanged(heldMb: number): void;
}

/**
 * One invoker's containers that run a runtime and have no action yet. Taking one saves `docker run`,
 * but not `/init`. All functions but blackbox ones are taken to be of their kind.
 */
export class StemCells {
  private readonly stocks: readonly Stock[];
  private heldMb = 0;

  /** The first ones are ready at once, since an invoker starts them before it takes calls. */
  constructor(
    private readonly invoker: SimulatedInvoker,
    specs: readonly StemCellSpec[],
    functions: readonly FunctionSpec[],
    private readonly room?: StemCellRoom,
  ) {
    this.stocks = specs.map((spec) => {
      const createMs = meanCreateMs(functions, spec.memoryMb);
      return { spec, createMs, readySinceMs: [], starting: 0, misses: 0 };
    });
    this.restock();
    if (specs.some(({ reactive }) => reactive))
      invoker.queue.every(CHECK_INTERVAL_MS, CHECK_INTERVAL_MS, () => this.check());
  }

  has({ memoryMb, blackbox }: Action): boolean {
    return !blackbox && !!this.stockOf(memoryMb)?.readySinceMs.length;
  }

  /**
   * Returns whether there was one. The caller adds the container to its pool and then calls
   * `replace`, so that the replacement is weighed against a pool that holds it.
   */
  take(action: Action): boolean {
    if (!this.has(action)) return false;
    this.stockOf(action.memoryMb)!.readySinceMs.shift();
    this.hold(-action.memoryMb);
    return true;
  }

  replace({ memoryMb }: Action): void {
    this.start(this.stockOf(memoryMb)!);
  }

  countMiss({ memoryMb, blackbox }: Action): void {
    const stock = this.stockOf(memoryMb);
    if (stock && !blackbox) stock.misses++;
  }

  /** OpenWhisk does this whenever a container has been removed. */
  backfill(): void {
    for (const stock of this.stocks)
      this.fill(stock, stock.spec.reactive?.minCount ?? stock.spec.count);
  }

  /** For an invoker that is killed. */
  clear(): void {
    for (const stock of this.stocks) Object.assign(stock, { readySinceMs: [], starting: 0 });
    this.hold(-this.heldMb);
  }

  /** For an invoker that comes up. */
  restock(): void {
    for (const { spec, readySinceMs } of this.stocks) {
      while (readySinceMs.length < spec.count && this.hasRoomFor(spec)) {
        readySinceMs.push(this.invoker.queue.nowMs);
        this.invoker.meter.count('containerStarts');
        this.hold(spec.memoryMb);
      }
    }
  }

  /** A reactive stock drops its old cells, and gets one for each recent miss, within its bounds. */
  private check(): void {
    const { invoker } = this;
    for (const stock of invoker.isRunning ? this.stocks : []) {
      const { count, memoryMb, reactive } = stock.spec;
      while (reactive && stock.readySinceMs[0]! + reactive.ttlMs < invoker.queue.nowMs) {
        stock.readySinceMs.shift();
        this.hold(-memoryMb);
        invoker.removeFromDocker(1);
      }
      const { minCount = count, maxCount = count } = reactive ?? {};
      this.fill(stock, Math.min(maxCount, Math.max(minCount, stock.misses)));
      stock.misses = 0;
    }
  }

  private fill(stock: Stock, wanted: number): void {
    for (let have = stock.readySinceMs.length + stock.starting; have < wanted; have++)
      this.start(stock);
  }

  private start(stock: Stock): void {
    const { spec, createMs } = stock;
    if (!this.hasRoomFor(spec)) return;
    const askedMs = this.invoker.queue.nowMs;
    stock.starting++;
    this.hold(spec.memoryMb);
    this.invoker.createContainer({ createMs, causedDelayMs: 0 }, spec.memoryMb, () => {
      stock.starting--;
      stock.readySinceMs.push(askedMs);
    });
  }

  private hasRoomFor({ memoryMb }: StemCellSpec): boolean {
    return this.room?.hasRoomFor(memoryMb) ?? true;
  }

  private hold(memoryMb: number): void {
    this.heldMb += memoryMb;
    this.invoker.meter.hold(memoryMb);
    this.room?.onHeldChanged(this.heldMb);
  }

  private stockOf(memoryMb: number): Stock | undefined {
    return this.stocks.find(({ spec }) => spec.memoryMb === memoryMb);
  }
}

/** A stem cell takes as long to create as the containers that it stands in for. */
export function meanCreateMs(functions: readonly FunctionSpec[], memoryMb: number): number {
  const alike = functions.filter((spec) => spec.memoryMb === memoryMb && !spec.blackbox);
  return mean((alike.length > 0 ? alike : functions).map(({ createMs }) => createMs));
}
