import { RecentMap } from '../../lib/recent-map';
import type { PlacementRequest } from '../policies/policy';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerState } from '../view/invoker-state';
import { costRatioOf } from './cost-ratio';
import type { Extension } from './extension';

export const DEFAULT_GUARD_RATIO = 2;
const DECISIONS_JUDGED = 64;
/** Bounds what judging costs at a high rate of calls. */
const MIN_GAP_MS = 10;
const FIRST_BAN_MS = 60_000;
const LONGEST_BAN_MS = 3_600_000;
/** Each takes under 1 kB. Those that have not called for the longest are forgotten first. */
const MAX_NAMESPACES = 4096;

/**
 * Takes a policy out of service when its choices cost `ratio` times what OpenWhisk's own would
 * have, as a geometric mean. It judges each calling namespace's decisions apart, and bans the
 * policy for that namespace. It also judges all decisions together, which is quicker among many
 * small namespaces, but bans the policy for everybody only if no single namespace is the cause.
 */
export class Guard {
  /** The bans laid so far, of both kinds. */
  trips = 0;
  private readonly limit: number;
  private readonly ofAll = new TrackRecord();
  /** The namespace of each decision in `ofAll`. */
  private readonly callers = new Array<string>(DECISIONS_JUDGED).fill('');
  private readonly byCaller = new RecentMap<TrackRecord>(MAX_NAMESPACES);
  private judgedAtMs = -Infinity;
  private lastBanEndsMs = -Infinity;

  constructor(ratio: number) {
    this.limit = DECISIONS_JUDGED * Math.log(ratio);
  }

  /** Whether any ban is in force, for everybody or for a namespace. */
  isTripped(nowMs: number): boolean {
    return nowMs < this.lastBanEndsMs;
  }

  isBannedFor(caller: string, nowMs: number): boolean {
    if (!this.isTripped(nowMs)) return false;
    return this.ofAll.isBanned(nowMs) || (this.byCaller.get(caller)?.isBanned(nowMs) ?? false);
  }

  /** The namespaces for which the policy is banned, if it still serves the others. */
  bannedNamespaces(nowMs: number): string[] {
    if (!this.isTripped(nowMs) || this.ofAll.isBanned(nowMs)) return [];
    const banned = this.byCaller.entries().filter(([, record]) => record.isBanned(nowMs));
    return banned.map(([caller]) => caller).sort();
  }

  /** Call it before the choice is counted against its invoker. */
  judge(
    request: PlacementRequest,
    group: InvokerGroup,
    chosen: InvokerState,
    extensions: readonly Extension[],
  ): void {
    const { action, nowMs } = request;
    if (nowMs - this.judgedAtMs < MIN_GAP_MS) return;
    this.judgedAtMs = nowMs;
    const logRatio = Math.log(costRatioOf(request, group, chosen, extensions));
    const own = this.recordOf(action.caller);
    own.add(logRatio);
    this.callers[this.ofAll.add(logRatio)] = action.caller;
    if (this.isBadForSeveral()) {
      this.ban(this.ofAll, nowMs);
      // These decisions have had their ban, and must not bring a second one when it ends.
      for (const [, record] of this.byCaller.entries()) record.logRatios.fill(0);
    } else if (own.total() > this.limit) this.ban(own, nowMs);
  }

  private recordOf(caller: string): TrackRecord {
    let record = this.byCaller.get(caller);
    if (!record) this.byCaller.set(caller, (record = new TrackRecord()));
    return record;
  }

  /** Whether the latest decisions pass the limit even without the worst namespace's. */
  private isBadForSeveral(): boolean {
    const total = this.ofAll.total();
    if (total <= this.limit) return false;
    const totals = new Map<string, number>();
    this.callers.forEach((caller, index) => {
      totals.set(caller, (totals.get(caller) ?? 0) + this.ofAll.logRatios[index]!);
    });
    return total - Math.max(...totals.values()) > this.limit;
  }

  private ban(record: TrackRecord, nowMs: number): void {
    this.trips++;
    this.lastBanEndsMs = Math.max(this.lastBanEndsMs, record.ban(nowMs));
  }
}

/** The latest judged decisions, and the bans, of one namespace or of all together. */
class TrackRecord {
  readonly logRatios = new Float64Array(DECISIONS_JUDGED);
  private judged = 0;
  private bans = 0;
  private bannedUntilMs = -Infinity;

  /** Replaces the oldest, and returns its index. */
  add(logRatio: number): number {
    const index = this.judged++ % DECISIONS_JUDGED;
    this.logRatios[index] = logRatio;
    return index;
  }

  total(): number {
    let total = 0;
    for (const logRatio of this.logRatios) total += logRatio;
    return total;
  }

  isBanned(nowMs: number): boolean {
    return nowMs < this.bannedUntilMs;
  }

  /** Returns when the ban ends. Each lasts twice as long as the last. */
  ban(nowMs: number): number {
    this.logRatios.fill(0);
    return (this.bannedUntilMs = nowMs + Math.min(LONGEST_BAN_MS, FIRST_BAN_MS * 2 ** this.bans++));
  }
}
