import type { Redis } from '../../adapters/redis/redis';
import { percentile } from '../../lib/statistics';
import { ANSWER_WITHIN_MS } from './bench-controller';
import { withBenchSession, type BenchSessionOptions } from './bench-session';
import { closedLoop, openLoop, type Ask } from './phases';

export const CONCURRENT_CALLS = 32;
const CALLS_PER_SECOND = 1000;
/** During the warm-up, the JIT compilers of both processes compete with the calls for the cores. */
const WARM_UP = { decisions: 20_000, withinMs: 20_000, steadyMs: 2000 };
const PING_PHASE_MS = 1000;

export interface RoundTripResult {
  readonly invokers: number;
  /** These six are measured in the open loop, at a steady rate of calls. */
  readonly callsPerSecond: number;
  readonly decisions: number;
  readonly failed: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
  readonly maxMs: number;
  /** Sent at the same pace as the calls. */
  readonly pingP50Ms: number;
  /** These three are at saturation. */
  readonly decisionsPerSecond: number;
  readonly concurrentCalls: number;
  readonly failedAtSaturation: number;
  /** Of the whole run: the reports that were written, and the records that the agent fetched. */
  readonly poolReports: number;
  readonly timingRecords: number;
}

/** Times the path controller, Redis, agent, Redis, controller against a running agent. */
export function measureRoundTrip(
  options: Omit<BenchSessionOptions, 'answerWithinMs'>,
  phaseMs: number,
): Promise<RoundTripResult> {
  const session = { ...options, answerWithinMs: ANSWER_WITHIN_MS };
  return withBenchSession(session, async (ask, redis, invokers) => {
    await closedLoop(ask, CONCURRENT_CALLS, (answered, elapsedMs) => {
      return answered >= WARM_UP.decisions || elapsedMs >= WARM_UP.withinMs;
    });
    await openLoop(ask, CALLS_PER_SECOND, WARM_UP.steadyMs);
    const { timesMs, failed } = await openLoop(ask, CALLS_PER_SECOND, phaseMs);
    const pings = await openLoop(pingOf(redis), CALLS_PER_SECOND, PING_PHASE_MS);
    const saturated = await closedLoop(ask, CONCURRENT_CALLS, (_, ms) => ms >= phaseMs);
    return {
      invokers: options.invokers,
      callsPerSecond: CALLS_PER_SECOND,
      decisions: timesMs.length,
      failed,
      p50Ms: percentile(timesMs, 0.5),
      p99Ms: percentile(timesMs, 0.99),
      maxMs: percentile(timesMs, 1),
      pingP50Ms: percentile(pings.timesMs, 0.5),
      decisionsPerSecond: saturated.perSecond,
      concurrentCalls: CONCURRENT_CALLS,
      failedAtSaturation: saturated.failed,
      poolReports: invokers.reports,
      timingRecords: options.broker?.fetchedRecords ?? 0,
    };
  });
}

function pingOf(redis: Redis): Ask {
  return (onOutcome) => {
    const askedMs = performance.now();
    redis.ping().then(
      () => onOutcome(performance.now() - askedMs),
      () => onOutcome(undefined),
    );
  };
}
