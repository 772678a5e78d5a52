import type { Container } from '../../openwhisk/container-pool';
import type { KeepTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { Copy } from '../pools';
import { NextCall } from './next-call';

const GAPS_KEPT = 64;
/** A forecast stands until this share of the gaps is new, so most calls need no command. */
const NEW_SHARE = { early: 0.5, later: 0.1 };
/** Until then a forecast counts as early. */
const FORECAST_LIFETIME_MS = 20_000;

/** What the keeper knows of one action's calls, and what it has planned for its containers. */
export class Habits {
  /** The latest, in no order. */
  readonly gapsMs: number[] = [];
  lastArrivalMs = NaN;
  /** The one that sent its last call, whose list of invokers then holds for it. */
  controller = '';
  /** The container that its next call is expected to take. */
  lead: Copy | undefined = undefined;
  /** A container that was prepared for it and has had no call. */
  prepared: Container | undefined = undefined;
  /** A call has passed such a container by, as under hashing, so only its usual invoker will do. */
  staysPut = false;
  /** A later version of the action has had a call since. */
  isRetired = false;
  /** These two are made from the forecast when they are first needed. */
  leadTerms: KeepTerms | undefined = undefined;
  spareTerms: KeepTerms | undefined = undefined;
  private gaps = 0;
  private nextCall: NextCall | undefined = undefined;
  private forecastAt = { ms: 0, gaps: 0 };

  constructor(readonly action: Action) {}

  get forecast(): NextCall {
    if (!this.nextCall) this.forecastAt = { ms: this.lastArrivalMs, gaps: this.gaps };
    return (this.nextCall ??= new NextCall(this.gapsMs));
  }

  /** From the action's earlier version. */
  inherit(old: Habits): void {
    this.gapsMs.push(...old.gapsMs);
    ({ gaps: this.gaps, lastArrivalMs: this.lastArrivalMs, staysPut: this.staysPut } = old);
  }

  noteArrival(controller: string, nowMs: number): void {
    const gapMs = Math.max(1, nowMs - this.lastArrivalMs);
    if (!Number.isNaN(gapMs)) this.gapsMs[this.gaps++ % GAPS_KEPT] = gapMs;
    this.lastArrivalMs = nowMs;
    this.controller = controller;
    const { ms, gaps } = this.forecastAt;
    const newShare = (this.gaps - gaps) / this.gapsMs.length;
    if (newShare < (nowMs - ms < FORECAST_LIFETIME_MS ? NEW_SHARE.early : NEW_SHARE.later)) return;
    this.nextCall = this.leadTerms = this.spareTerms = undefined;
  }
}
