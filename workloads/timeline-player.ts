import { FIRST_FATAL_STATUS } from '../core/protocol/timing-record';
import type { Scenario } from './scenario';
import {
  callsIn,
  countBelow,
  endMsOf,
  startMsOf,
  type DetailedTimeline,
  type Span,
  type Timeline,
} from './timeline';
import type { Arrival, Workload } from './workload';

const MINUTE_MS = 60_000;
/**
 * This many calls before a window are all played. Of the calls before those, only each function's
 * last few are.
 */
const WARM_UP_CALLS = 3000;
const EARLIER_CALLS_PER_FUNCTION = 32;
/**
 * The containers that existed when the history began are started over this time, so that few of the
 * starts overlap.
 */
const PRIMING_MS = 120_000;
const MAX_PRIMED_CONTAINERS = 64;
/** Start and end are each rounded to a millisecond, so calls in a row can seem to overlap. */
const ROUNDING_MS = 2;

type Played = Pick<Scenario, 'functions' | 'platform' | 'traffic'> & { readonly warmUpMs?: number };

/**
 * Makes workloads from a timeline's calls. If the timeline has details, each call takes its
 * recorded time, and the calls before and after are added as context, so that the workload meets a
 * warm and busy cluster.
 */
export class TimelinePlayer {
  private readonly lifetimeMs: number;
  private readonly primers: Arrival[];

  constructor(
    private readonly scenario: Played,
    private readonly timeline: Timeline,
  ) {
    this.lifetimeMs = scenario.platform.pauseGraceMs + scenario.platform.idleTimeoutMs;
    this.primers = timeline.details ? this.primersOf(timeline as DetailedTimeline) : [];
  }

  /**
   * The workload lists only the functions that are called, since the simulator spends time on
   * profiling each. A warm-up has the calls that came before `originMs`.
   */
  workloadOf(span: Span, originMs = this.timeline.arrivedMs[span.first]!): Workload {
    const places = new Map<number, number>();
    const pace = this.scenario.traffic.msPerMinute / MINUTE_MS;
    const { warmUpMs = 0 } = this.scenario;
    const isWarmedUp = warmUpMs > 0;
    const first = isWarmedUp
      ? countBelow(this.timeline.arrivedMs, originMs - warmUpMs / pace)
      : span.first;
    const played = { first, end: span.end };
    const placed = (arrival: Arrival): Arrival => {
      if (!places.has(arrival.functionIndex)) places.set(arrival.functionIndex, places.size);
      const functionIndex = places.get(arrival.functionIndex)!;
      return { ...arrival, functionIndex, atMs: (arrival.atMs - originMs) * pace + warmUpMs };
    };
    const arrivals = callsIn(played).map((call) => placed(this.arrivalOf(call)));
    const context = this.timeline.details && this.contextOf(played).map(placed);
    const functions = [...places.keys()].map((index) => this.scenario.functions[index]!);
    return { functions, arrivals, ...(context && { context }), ...(isWarmedUp && { warmUpMs }) };
  }

  private arrivalOf(call: number): Arrival {
    const { arrivedMs, functionIndex, details } = this.timeline;
    const arrival = { atMs: arrivedMs[call]!, functionIndex: functionIndex[call]! };
    if (!details) return arrival;
    return {
      ...arrival,
      runFactor: details.runFactor[call],
      delayMs: details.delayMs[call],
      createDelayMs: details.createDelayMs[call],
      destroysContainer: details.statusCode[call]! >= FIRST_FATAL_STATUS,
    };
  }

  /**
   * The earlier calls whose containers may still exist, and the later calls that arrive while the
   * span's calls are still running.
   */
  private contextOf({ first, end }: Span): Arrival[] {
    const timeline = this.timeline as DetailedTimeline;
    const { arrivedMs, functionIndex } = timeline;
    const fromMs = arrivedMs[first]! - this.lifetimeMs - MINUTE_MS;
    const calls: number[] = [];
    const earlier = new Map<number, number>();
    for (let call = first - 1; call >= 0 && arrivedMs[call]! >= fromMs; call--) {
      const own = earlier.get(functionIndex[call]!) ?? 0;
      if (first - call <= WARM_UP_CALLS || own < EARLIER_CALLS_PER_FUNCTION) calls.push(call);
      earlier.set(functionIndex[call]!, own + 1);
    }
    let untilMs = 0;
    for (let call = first; call < end; call++) untilMs = Math.max(untilMs, endMsOf(timeline, call));
    const last = Math.min(end + WARM_UP_CALLS, countBelow(arrivedMs, untilMs));
    for (let call = end; call < last; call++) calls.push(call);
    return [
      ...this.primers.filter(({ atMs }) => atMs >= fromMs && atMs < untilMs),
      ...calls.map((call) => this.arrivalOf(call)),
    ];
  }

  /** Made-up calls that start the containers which already existed when the timeline began. */
  private primersOf(timeline: DetailedTimeline): Arrival[] {
    const { arrivedMs, callsOf } = timeline;
    const primingMs = Math.min(PRIMING_MS, this.lifetimeMs / 4);
    const endOfFirstLifetime = countBelow(arrivedMs, this.lifetimeMs);
    return callsOf.flatMap((calls, functionIndex) => {
      const early = calls.slice(0, countBelow(calls, endOfFirstLifetime));
      const { concurrency = 1 } = this.scenario.functions[functionIndex]!;
      const length = Math.min(
        MAX_PRIMED_CONTAINERS,
        inheritedContainers(timeline, early, concurrency),
      );
      if (length === 0) return [];
      const turnMs = -primingMs * (1.25 - functionIndex / callsOf.length);
      const atMs = Math.max(turnMs, arrivedMs[calls[0]!]! - 0.9 * this.lifetimeMs);
      // A container takes `concurrency` calls at once, so it takes this many to start `length`
      // containers.
      return Array.from({ length: (length - 1) * concurrency + 1 }, () => ({
        atMs,
        functionIndex,
      }));
    });
  }
}

/**
 * How many containers a function must have had at the start: the most that its calls used at once,
 * less those that they had started.
 */
function inheritedContainers(
  timeline: DetailedTimeline,
  calls: readonly number[],
  concurrency: number,
): number {
  const timesMs = (some: readonly number[], timeOf: typeof startMsOf): Float64Array =>
    Float64Array.from(some, (call) => timeOf(timeline, call)).sort();
  const coldCalls = calls.filter((call) => timeline.details.initMs[call]! > 0);
  const [endsMs, coldStartsMs] = [timesMs(calls, endMsOf), timesMs(coldCalls, startMsOf)];
  return timesMs(calls, startMsOf).reduce((most, startMs, earlier) => {
    const running = Math.max(1, earlier + 1 - countBelow(endsMs, startMs + ROUNDING_MS));
    const started = countBelow(coldStartsMs, startMs + ROUNDING_MS);
    return Math.max(most, Math.ceil(running / concurrency) - started);
  }, 0);
}
