import { actionHash } from '../openwhisk/stock-hash';
import { costMsOn } from '../policies/placement-estimate';
import type { PlacementRequest } from '../policies/policy';
import type { Action } from '../protocol/controller-messages';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-view';
import type { Extension } from './extension';

export const DEFAULT_GUARD_RATIO = 2;
const DECISIONS_JUDGED = 64;
/** Bounds what judging costs at a high rate of calls. */
const MIN_GAP_MS = 10;
/** Added to both sides, so that a few milliseconds on a short call count for nothing. */
const SLACK_MS = 100;
const FIRST_BAN_MS = 60_000;
const LONGEST_BAN_MS = 3_600_000;

/**
 * Takes a policy out of service when its choices cost `ratio` times what OpenWhisk's own would
 * have, as a geometric mean by the view's estimates. Each ban lasts twice as long as the last.
 */
export class Guard {
  trips = 0;
  private readonly logRatios = new Float64Array(DECISIONS_JUDGED);
  private judged = 0;
  private judgedAtMs = -Infinity;
  private bannedUntilMs = -Infinity;

  constructor(private readonly ratio: number) {}

  isTripped(nowMs: number): boolean {
    return nowMs < this.bannedUntilMs;
  }

  /** Call it before the choice is counted against its invoker. */
  judge(
    request: PlacementRequest,
    group: InvokerGroup,
    chosen: InvokerState,
    extensions: readonly Extension[],
  ): void {
    const { action, demand, holding, nowMs } = request;
    if (nowMs - this.judgedAtMs < MIN_GAP_MS) return;
    this.judgedAtMs = nowMs;
    const heldMs = holding?.heldMs ?? 0;
    // The container that a held call waited for was not free when the call came.
    const leastStockMs = heldMs > 0 ? demand.startMs.value + demand.runMs.value : 0;
    const stockMs = Math.max(leastStockMs, costMsOn(stockChoice(action, group), request));
    const chosenMs = costMsOn(chosen, request);
    const isGoodEnough = extensions.some((one) => one.isGoodEnough?.(request, chosenMs));
    const worstRatio = isGoodEnough ? 1 : Infinity;
    const ratio = Math.min(worstRatio, (heldMs + chosenMs + SLACK_MS) / (stockMs + SLACK_MS));
    this.logRatios[this.judged++ % DECISIONS_JUDGED] = Math.log(ratio);
    let total = 0;
    for (const logRatio of this.logRatios) total += logRatio;
    if (total <= DECISIONS_JUDGED * Math.log(this.ratio)) return;
    this.bannedUntilMs = nowMs + Math.min(LONGEST_BAN_MS, FIRST_BAN_MS * 2 ** this.trips++);
    this.logRatios.fill(0);
  }
}

/** The stock balancer's choice if its first probes find room; else an invoker that is as full. */
function stockChoice(
  action: Action,
  { probeOrder, usable, usableById }: InvokerGroup,
): InvokerState {
  return (
    probeOrder.first(action, (on) => usableById.has(on.id) && on.hasRoomFor(action)) ??
    usable[actionHash(action.caller, action.name) % usable.length]!
  );
}
