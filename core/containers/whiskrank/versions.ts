import { RecentMap } from '../../../lib/recent-map';
import { levelTerms } from '../../protocol/containers';
import { MAX_FUNCTIONS } from '../../view/function-demands';
import type { Pools } from '../pools';
import type { Habits } from './habits';
import type { Preparer } from './preparer';
import { ABOVE_ANY_COST, waitingTermsOf } from './terms';

/** Another controller may still send the old version's calls for a moment. */
export const RETIRED_TERMS = levelTerms(ABOVE_ANY_COST, 60_000);
/** The old version's containers that had a call this lately are replaced. */
const IN_USE_MS = 5000;

/** An update makes an action's containers useless, and changes nothing about its callers. */
export class Versions {
  private readonly latest = new RecentMap<Habits>(MAX_FUNCTIONS);
  /** For each version that has yet to have a call placed, how many containers the old one used. */
  private readonly wanted = new WeakMap<Habits, number>();

  constructor(
    private readonly pools: Pools,
    private readonly preparer: Preparer,
  ) {}

  /** Call it before the arrival is noted in `habits`. */
  noteArrival(habits: Habits, nowMs: number): void {
    const key = `${habits.action.caller}\n${habits.action.name}`;
    const old = this.latest.get(key);
    if (old === habits) return;
    this.latest.set(key, habits);
    habits.isRetired = false;
    if (!old) return;
    old.isRetired = true;
    const copies = this.pools.copiesOf(old.action);
    for (const copy of copies) this.pools.keep(copy, RETIRED_TERMS);
    if (!Number.isNaN(habits.lastArrivalMs)) return;
    habits.inherit(old);
    const inUse = copies.filter(({ container }) => nowMs - container.lastUsedMs < IN_USE_MS);
    this.wanted.set(habits, inUse.length);
  }

  notePlaced(habits: Habits, nowMs: number): void {
    const count = this.wanted.get(habits);
    if (count === undefined) return;
    this.wanted.delete(habits);
    const { action } = habits;
    const terms = waitingTermsOf(action, this.pools.demands.of(action.name), IN_USE_MS);
    this.preparer.topUp(habits, count, { reason: 'new-version', terms }, nowMs);
  }
}
