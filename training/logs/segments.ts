import { isHealthTest } from '../../core/openwhisk/container-pool';
import { RecentMap } from '../../lib/recent-map';
import type {
  DecisionRecord,
  OutcomeRecord,
  TrajectoryRecord,
} from '../../core/protocol/trajectory-format';
import type { Usage } from './usage';

const SEGMENT_CALLS = 4000;
/** These limits bound the memory used, and with it how late a record may come. */
const MAX_OPEN = { decisions: 40_000, candidates: 640_000 };
const CALLS_REMEMBERED = 400_000;

export interface LoggedCall {
  readonly outcome: OutcomeRecord;
  /** A call with no decision on record still counts as load. */
  decision: DecisionRecord | undefined;
}

/** Joins decisions to their outcomes, and yields them in segments of consecutively ended calls. */
export async function* segmentsOf(
  records: AsyncIterable<TrajectoryRecord> | Iterable<TrajectoryRecord>,
  usage: Usage,
): AsyncGenerator<LoggedCall[]> {
  const join = new Join(usage);
  for await (const record of records) {
    join.add(record);
    // The newer half is held back, because a decision may be logged after its outcome.
    if (join.ended.size >= 2 * SEGMENT_CALLS) yield join.take(SEGMENT_CALLS);
  }
  join.giveUp(Infinity);
  if (join.ended.size > 0) yield join.take(Infinity);
}

class Join {
  readonly ended = new Map<string, LoggedCall>();
  private readonly open = new Map<string, DecisionRecord>();
  private openCandidates = 0;
  private readonly seen = {
    decision: new RecentMap<true>(CALLS_REMEMBERED),
    outcome: new RecentMap<true>(CALLS_REMEMBERED),
  };

  constructor(private readonly usage: Usage) {}

  add(record: TrajectoryRecord): void {
    const { type, callId } = record;
    if (this.seen[type].get(callId)) return this.usage.skipLine('doubled');
    this.seen[type].set(callId, true);
    if (!isHealthTest(record.action)) {
      if (type === 'decision') this.addDecision(record);
      else this.ended.set(callId, { outcome: record, decision: this.close(callId) });
    } else if (type === 'decision') this.usage.leaveOut('health-test');
  }

  take(count: number): LoggedCall[] {
    const calls = [...this.ended.values()].slice(0, count);
    for (const { outcome } of calls) this.ended.delete(outcome.callId);
    return calls;
  }

  /** Stops waiting for the outcomes of the oldest decisions. */
  giveUp(count: number): void {
    for (const callId of [...this.open.keys()].slice(0, count)) {
      this.close(callId);
      this.usage.leaveOut('no-outcome');
    }
  }

  private addDecision(decision: DecisionRecord): void {
    const call = this.ended.get(decision.callId);
    if (call) return void (call.decision = decision);
    this.open.set(decision.callId, decision);
    this.openCandidates += decision.candidates.length;
    if (this.open.size > MAX_OPEN.decisions || this.openCandidates > MAX_OPEN.candidates) {
      this.giveUp(this.open.size / 2);
    }
  }

  private close(callId: string): DecisionRecord | undefined {
    const decision = this.open.get(callId);
    this.open.delete(callId);
    this.openCandidates -= decision?.candidates.length ?? 0;
    return decision;
  }
}
