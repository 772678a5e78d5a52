import type { TrackedCall } from './tracked-call';

/**
 * OpenWhisk's `session-timeout-ms`. After a restart an invoker pings at once, but Kafka gives it
 * no call until its former self has been silent for this long.
 */
const KAFKA_SESSION_MS = 30_000;
/** A call is overdue after this many times its estimate, and this much more. */
const OVERDUE = { ratio: 4, slackMs: 3000 };
/** One overdue call may simply be a long one. */
const OVERDUE_CALLS_NEEDED = 2;
const MAX_CALLS_WATCHED = 8;
/** A stalled invoker gets one call this often, since only a completion can clear it. */
const PROBE_INTERVAL_MS = 30_000;

/** Whether an invoker that OpenWhisk lists as up would really run a call now. */
export class Responsiveness {
  isSilent = false;
  /** The first calls that were placed since one last completed. */
  private readonly unanswered: TrackedCall[] = [];
  private placedAtMs = -Infinity;
  private rejoinsByMs = -Infinity;
  /**
   * A call that was placed before this may have waited for the invoker, and not for a container.
   */
  disturbedUntilMs = -Infinity;

  notePlaced(call: TrackedCall): void {
    this.placedAtMs = call.placedAtMs;
    if (this.unanswered.length < MAX_CALLS_WATCHED) this.unanswered.push(call);
  }

  /** Of a call, or of OpenWhisk's own health test. */
  noteCompleted(): void {
    // Setting an array's length is slow even when it changes nothing.
    if (this.unanswered.length > 0) this.unanswered.length = 0;
    if (!this.isSilent) this.rejoinsByMs = -Infinity;
  }

  fallSilent(nowMs: number): void {
    this.isSilent = true;
    this.rejoinsByMs = nowMs + KAFKA_SESSION_MS;
  }

  hearAgain(nowMs: number): void {
    this.isSilent = false;
    this.disturbedUntilMs = nowMs;
  }

  /** Its pings have stopped, or have stopped so lately that it may not yet be given its calls. */
  isAway(nowMs: number): boolean {
    return nowMs < this.rejoinsByMs;
  }

  get hasEnoughToJudge(): boolean {
    return this.unanswered.length >= OVERDUE_CALLS_NEEDED;
  }

  /** `estimateMsOf` is infinite for a call whose time is not known. */
  isStalled(nowMs: number, estimateMsOf: (call: TrackedCall) => number): boolean {
    if (nowMs - this.placedAtMs > PROBE_INTERVAL_MS) return false;
    const overdue = this.unanswered.filter(
      (call) =>
        call.container?.activeCalls !== 0 &&
        nowMs - call.startedAtMs > OVERDUE.slackMs + OVERDUE.ratio * estimateMsOf(call),
    );
    // A queued call may rightly wait for as long as those before it run.
    return overdue.length >= OVERDUE_CALLS_NEEDED && overdue.some(({ container }) => container);
  }
}
