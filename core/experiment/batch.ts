import {
  countsOf,
  emptyTally,
  isModelWindow,
  LEFT_OUT_SHARE,
  MAX_WINDOWS,
  type Tally,
} from '../protocol/experiment';
import {
  addToCell,
  blockOf,
  type CallOutcome,
  type NameKind,
  type Side,
} from '../protocol/experiment-blocks';
import { completionMsOf, wasCold, type TrackedCall } from '../view/tracked-call';
import type { Roster } from './roster';

export type Rosters = Readonly<Record<NameKind, Roster>>;

/** The cells of one side in one block, as they are stored. */
export interface HalfBlock extends Readonly<Record<NameKind, Map<string, number[]>>> {
  readonly block: number;
  readonly side: Side;
  readonly all: number[];
}

/** The calls of one experiment that have yet to be added to its tally. */
export class Batch {
  readonly tally: Tally;
  readonly halfBlocks = new Map<number, HalfBlock>();

  constructor(
    sinceMs: number,
    windowMs: number,
    readonly rosters: Rosters,
  ) {
    this.tally = emptyTally(sinceMs, windowMs);
  }

  /** `arrivedAtMs` is on Redis's clock. */
  add(call: Readonly<TrackedCall>, window: number, arrivedAtMs: number): void {
    const { tally, rosters } = this;
    const { action, timing } = call;
    const fctMs = completionMsOf(call);
    tally.lastWindow = Math.max(tally.lastWindow, window);
    tally.longestFctMs = Math.max(tally.longestFctMs, Math.ceil(fctMs));
    rosters.namespace.notice(action.caller);
    rosters.action.notice(action.name);
    const countsFromMs = tally.sinceMs + (window + LEFT_OUT_SHARE) * tally.windowMs;
    if (arrivedAtMs < countsFromMs || window >= MAX_WINDOWS) return;

    const isTimed = timing !== undefined;
    const isCold = wasCold(call) ?? false;
    const counts = countsOf(tally, window);
    counts.calls++;
    counts.totalFctMs += fctMs;
    if (isTimed) counts.timedCalls++;
    if (isCold) counts.coldStarts++;
    if (call.fallback !== null) counts.fallbacks++;
    if (call.acknowledgement !== 'ok') counts.failures++;

    const half = this.halfBlockOf(window);
    const outcome = { fctMs, isTimed, isCold };
    addToCell(half.all, outcome);
    this.addToName(half, 'namespace', action.caller, outcome);
    this.addToName(half, 'action', action.name, outcome);
  }

  private halfBlockOf(window: number): HalfBlock {
    const block = blockOf(window);
    const side = isModelWindow(window) ? 'model' : 'stock';
    const key = 2 * block + Number(side === 'model');
    let half = this.halfBlocks.get(key);
    if (!half) {
      half = { block, side, all: [], namespace: new Map(), action: new Map() };
      this.halfBlocks.set(key, half);
    }
    return half;
  }

  private addToName(half: HalfBlock, kind: NameKind, name: string, outcome: CallOutcome): void {
    if (!this.rosters[kind].admits(half.block, name)) return;
    let cell = half[kind].get(name);
    if (!cell) half[kind].set(name, (cell = []));
    addToCell(cell, outcome);
  }
}
