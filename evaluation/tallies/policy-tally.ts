import {
  COLD_CAUSES,
  FAILURES,
  type ColdCause,
  type Failure,
  type MeasuredCall,
} from '../../core/episodes/call-result';
import type { ClusterUsage } from '../../core/episodes/environment';
import { sum } from '../../lib/statistics';
import { meanInterval, pooledMean, type EpisodeTotal, type Interval } from '../../lib/intervals';
import { ChargedTotal, episodeTotals } from './charged-total';
import { ObjectiveTally, type ObjectiveFigures } from './objectives';
import { Percentiles } from './percentiles';

/** Together these keep a policy's tally under 12 MB. */
const MAX_EXACT_FCTS = 1_000_000;
const MAX_EXACT_DELAYS = 200_000;
/** OpenWhisk measures no shorter run, and dividing by less would let one call decide the mean. */
const MIN_RUN_MS = 1;

/** Each is null unless every call's warm run time is known. */
interface DelayFigures {
  /** Completion time less the call's own warm run time. */
  readonly meanDelayMs: number | null;
  readonly meanDelayIntervalMs: Interval | null;
  readonly p95DelayMs: number | null;
  readonly p99DelayMs: number | null;
  /** Completion time over the call's own warm run time. */
  readonly meanSlowdown: number | null;
  readonly p99Slowdown: number | null;
}

/** Each is null on a real cluster. */
interface UsageFigures {
  readonly containerStarts: number | null;
  /** Those of them that a keeper prepared for an action, and those that never got a call. */
  readonly preparations: number | null;
  readonly unusedPreparations: number | null;
  /** By all containers, busy or not, averaged over time. */
  readonly meanMemoryHeldMb: number | null;
  readonly memoryHeldShare: number | null;
  /** 0 for a policy that runs without the guard. */
  readonly guardTrips: number | null;
}

/** Over all calls of all episodes together. */
export interface PolicyFigures extends DelayFigures, UsageFigures, ObjectiveFigures {
  readonly calls: number;
  readonly meanFctMs: number;
  readonly medianFctMs: number;
  readonly p99FctMs: number;
  /** A failed call counts as cold here, or refusing the cold calls would look like avoiding them. */
  readonly coldStartRate: number;
  readonly meanFctIntervalMs: Interval | null;
  readonly coldStarts: number;
  readonly coldStartsByCause: Readonly<Record<ColdCause, number>> | null;
  readonly failedCalls: number;
  readonly failedCallsByCause: Readonly<Record<Failure, number>>;
  /** These count as completed, since no policy could prevent them. */
  readonly actionErrors: number;
}

/** What paired intervals are made from: a total for each episode. */
export interface PolicyTotals {
  readonly fctMs: readonly EpisodeTotal[];
  readonly delayMs: readonly EpisodeTotal[] | null;
  readonly coldStarts: readonly EpisodeTotal[];
}

class EpisodeTally {
  readonly fctMs = new ChargedTotal();
  readonly delayMs = new ChargedTotal();
  readonly slowdown = new ChargedTotal();
  coldOrFailedCalls = 0;
}

/** Takes one policy's calls as they end, and keeps none of them. */
export class PolicyTally {
  private readonly episodes: EpisodeTally[] = [];
  private episode = new EpisodeTally();
  private readonly usages: ClusterUsage[] = [];
  private readonly fctsMs = new Percentiles(MAX_EXACT_FCTS);
  private readonly delaysMs = new Percentiles(MAX_EXACT_DELAYS);
  private readonly slowdowns = new Percentiles(MAX_EXACT_DELAYS);
  private readonly objectives = new ObjectiveTally();
  private readonly coldStartsByCause = zeroFor(COLD_CAUSES);
  private readonly failedCallsByCause = zeroFor(FAILURES);
  private coldStarts = 0;
  private actionErrors = 0;
  private knowsDelays = true;

  /**
   * Call it once all have played an episode. Each failed call then has as much delay as the slowest
   * that any of them completed, or dropping a backlog would beat working it off.
   */
  static chargeFailures(rivals: readonly PolicyTally[]): void {
    const knowsDelays = rivals.every((tally) => tally.knowsDelays);
    const episodes = rivals.map((tally) => tally.episodes.at(-1)!);
    const totals = episodes.map((episode) => (knowsDelays ? episode.delayMs : episode.fctMs));
    const worstMs = Math.max(...totals.map(({ worstCompleted }) => worstCompleted));
    episodes.forEach(({ fctMs, delayMs }, index) => {
      const shortfallMs = totals[index]!.shortfallTo(worstMs);
      fctMs.surcharge(shortfallMs);
      delayMs.surcharge(shortfallMs);
    });
  }

  add(call: MeasuredCall): void {
    const { fctMs, warmRunMs, failure, cold, coldCause } = call;
    const { episode } = this;
    const isFailed = failure !== undefined;
    episode.fctMs.add(fctMs, isFailed);
    this.fctsMs.add(fctMs);
    if (warmRunMs === undefined) this.knowsDelays = false;
    else {
      const slowdown = Math.max(fctMs, MIN_RUN_MS) / Math.max(warmRunMs, MIN_RUN_MS);
      episode.delayMs.add(fctMs - warmRunMs, isFailed);
      episode.slowdown.add(slowdown, isFailed);
      this.delaysMs.add(fctMs - warmRunMs);
      this.slowdowns.add(slowdown);
    }
    if (cold || isFailed) episode.coldOrFailedCalls++;
    if (cold) this.coldStarts++;
    if (cold && coldCause) this.coldStartsByCause[coldCause]++;
    if (isFailed) this.failedCallsByCause[failure]++;
    else if (call.isActionError) this.actionErrors++;
    this.objectives.add(call);
  }

  endEpisode(usage?: ClusterUsage): void {
    this.episodes.push(this.episode);
    this.episode = new EpisodeTally();
    if (usage) this.usages.push(usage);
    this.objectives.endEpisode();
  }

  totals(): PolicyTotals {
    const { episodes } = this;
    return {
      fctMs: episodeTotals(episodes.map(({ fctMs }) => fctMs)),
      delayMs: this.knowsDelays ? episodeTotals(episodes.map(({ delayMs }) => delayMs)) : null,
      coldStarts: episodes.map((of) => ({ calls: of.fctMs.calls, total: of.coldOrFailedCalls })),
    };
  }

  figures(): PolicyFigures {
    const { coldStarts, coldStartsByCause, failedCallsByCause, actionErrors } = this;
    const totals = this.totals();
    const knowsCauses =
      this.usages.length > 0 && sum(Object.values(coldStartsByCause)) === coldStarts;
    return {
      calls: sum(totals.fctMs.map(({ calls }) => calls)),
      meanFctMs: pooledMean(totals.fctMs),
      medianFctMs: this.fctsMs.at(0.5),
      p99FctMs: this.fctsMs.at(0.99),
      coldStartRate: pooledMean(totals.coldStarts),
      meanFctIntervalMs: meanInterval(totals.fctMs),
      ...this.delayFigures(totals),
      coldStarts,
      coldStartsByCause: knowsCauses ? coldStartsByCause : null,
      failedCalls: sum(Object.values(failedCallsByCause)),
      failedCallsByCause,
      actionErrors,
      ...usageFigures(this.usages),
      ...this.objectives.figures(),
    };
  }

  private delayFigures({ delayMs }: PolicyTotals): DelayFigures {
    return {
      meanDelayMs: delayMs && pooledMean(delayMs),
      meanDelayIntervalMs: delayMs && meanInterval(delayMs),
      p95DelayMs: delayMs && this.delaysMs.at(0.95),
      p99DelayMs: delayMs && this.delaysMs.at(0.99),
      meanSlowdown: delayMs && pooledMean(episodeTotals(this.episodes.map((of) => of.slowdown))),
      p99Slowdown: delayMs && this.slowdowns.at(0.99),
    };
  }
}

function usageFigures(usages: readonly ClusterUsage[]): UsageFigures {
  if (usages.length === 0) {
    return {
      containerStarts: null,
      preparations: null,
      unusedPreparations: null,
      meanMemoryHeldMb: null,
      memoryHeldShare: null,
      guardTrips: null,
    };
  }
  const durationMs = sum(usages.map((usage) => usage.durationMs));
  const heldMbMs = sum(usages.map((usage) => usage.meanMemoryHeldMb * usage.durationMs));
  const meanMemoryHeldMb = durationMs > 0 ? heldMbMs / durationMs : 0;
  return {
    containerStarts: sum(usages.map(({ containerStarts }) => containerStarts)),
    preparations: sum(usages.map(({ preparations }) => preparations)),
    unusedPreparations: sum(usages.map(({ unusedPreparations }) => unusedPreparations)),
    meanMemoryHeldMb,
    memoryHeldShare: meanMemoryHeldMb / usages[0]!.memoryMb,
    guardTrips: sum(usages.map(({ guardTrips = 0 }) => guardTrips)),
  };
}

function zeroFor<Key extends string>(keys: readonly Key[]): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;
}
