import type { Environment } from '../core/episodes/environment';
import { Hashing } from '../core/policies/hashing';
import type { PolicyDefinition } from '../core/policies/policy';
import { doubtAboutTimes } from '../workloads/history/doubts';
import type { RecordedCall, WorkloadSource } from '../workloads/workload';

/**
 * How far the replay may be from the record: its mean as a share of the recorded mean, and its cold
 * starts as a share of all calls.
 */
const MEAN_TOLERANCE = 0.25;
const COLD_START_TOLERANCE = 0.03;
const MAX_FAILED_SHARE = 0.5;
const STOCK_RULE: PolicyDefinition = { name: 'hashing', create: (random) => new Hashing(random) };

export interface CallFigures {
  readonly meanFctMs: number;
  readonly coldStartRate: number;
}

/** A history's own figures, beside those of the same calls in the simulator under stock's rule. */
export interface ReplayCheck {
  readonly calls: number;
  /** The calls that came during an incident. Their delays are played as they were fitted. */
  readonly incidentCalls: number;
  readonly recorded: CallFigures;
  readonly replayed: CallFigures;
  /** Why the simulation says nothing of the real cluster; null if it does. */
  readonly withheld: string | null;
}

/** Undefined unless the source knows what its calls really took. */
export async function checkReplay(
  environment: Environment,
  source: WorkloadSource,
  { episodes, seed }: { readonly episodes: number; readonly seed: number },
): Promise<ReplayCheck | undefined> {
  if (!source.recorded) return undefined;
  const [ofRecord, ofReplay] = [new Tally(), new Tally()];
  let [failedCalls, incidentCalls] = [0, 0];
  for (let episode = 0; episode < episodes; episode++) {
    const calls = source.recorded(seed, episode);
    ofRecord.add(calls);
    failedCalls += calls.filter(({ failed }) => failed).length;
    incidentCalls += calls.filter(({ inIncident }) => inIncident).length;
    ofReplay.add(await environment.runEpisode(STOCK_RULE, { workload: episode, attempt: 0 }));
  }
  const { calls } = ofRecord;
  const [recorded, replayed] = [ofRecord.figures(), ofReplay.figures()];
  const withheld = objectionTo(recorded, replayed, failedCalls / calls, source);
  return { calls, incidentCalls, recorded, replayed, withheld };
}

function objectionTo(
  recorded: CallFigures,
  replayed: CallFigures,
  failedShare: number,
  source: WorkloadSource,
): string | null {
  if (failedShare > MAX_FAILED_SHARE) {
    return (
      `${Math.round(100 * failedShare)} % of the recorded calls failed, so OpenWhisk has ` +
      'probably not stored those that succeeded'
    );
  }
  if (Math.abs(replayed.meanFctMs / recorded.meanFctMs - 1) > MEAN_TOLERANCE) {
    return `the replay's mean is more than ${100 * MEAN_TOLERANCE} % from the recorded one`;
  }
  if (Math.abs(replayed.coldStartRate - recorded.coldStartRate) > COLD_START_TOLERANCE) {
    return `the replay's cold starts are more than ${100 * COLD_START_TOLERANCE} points from the recorded ones`;
  }
  return doubtAboutTimes(source);
}

class Tally {
  calls = 0;
  private totalMs = 0;
  private coldStarts = 0;

  add(calls: readonly Pick<RecordedCall, 'fctMs' | 'cold'>[]): void {
    this.calls += calls.length;
    for (const { fctMs, cold } of calls) {
      this.totalMs += fctMs;
      if (cold) this.coldStarts++;
    }
  }

  figures(): CallFigures {
    return { meanFctMs: this.totalMs / this.calls, coldStartRate: this.coldStarts / this.calls };
  }
}
