import { InputError } from '../../lib/input-error';
import { logDeviationOf, Random } from '../../lib/random';
import { percentile } from '../../lib/statistics';
import { drawAzureFunction } from '../azure-functions';
import { MAX_DURATION_MS } from '../durations';
import { DEFAULT_VARIATION, MAX_VARIATION } from '../scenario';
import type { FunctionSpec } from '../workload';
import { drawnRunFactors, ownRunFactors, type RunFactors } from './run-times';
import { busiestMinuteOf, MINUTE_MS, rhythmOf, scaled, type Series } from './series';
import type { TracedFunction } from './service-trace';
import type { ServiceSettings } from './settings';

const MIN_MEMORY_MB = 128;
const MAX_NAME_CHARACTERS = 12;
/** Thinning to the very busiest minute would let one burst wipe out a function's usual traffic. */
const BUSY_MINUTE_RANK = 0.9;

/** A trace's function as it is played: thinned, and with assumptions for what the trace lacks. */
export interface PlayedFunction {
  readonly spec: FunctionSpec;
  readonly series: Series;
  readonly runs: RunFactors;
  /** Its calls keep their place in the minute. It is false where each has its own time. */
  readonly isTimer: boolean;
  readonly isThinned: boolean;
  readonly hasOwnRunTimes: boolean;
  readonly hasOwnMemory: boolean;
  readonly isMemoryCut: boolean;
}

export function playedFunction(
  traced: TracedFunction,
  index: number,
  settings: ServiceSettings,
): PlayedFunction {
  const { imported } = traced;
  if (traced.series.offsetsUs && settings.rateFactor > 1) {
    throw new InputError('service.rateFactor may be above 1 only for a trace of counts');
  }
  const random = new Random(settings.seed, 'function', traced.key);
  const drawn = drawAzureFunction(random);
  const assumed = assumedTraits(settings, random);
  const own = ownRunFactors(traced.series, settings.maxRunMs);
  const stated = traced.runTimes ?? { meanMs: (imported ?? drawn).runMs, percentiles: [] };
  const allRuns = own ?? drawnRunFactors(stated, settings, random);

  const maxCalls = Math.min(
    settings.maxCallsPerMinute,
    Math.max(1, (settings.maxRunningCalls * MINUTE_MS) / allRuns.meanMs),
  );
  const busyCalls = percentile(traced.series.counts, BUSY_MINUTE_RANK);
  const factor = Math.min(settings.rateFactor, maxCalls / busyCalls);
  const isThinned = settings.rateFactor * busiestMinuteOf(traced.series) > maxCalls;
  const series = scaled(traced.series, factor, maxCalls);
  const runs =
    series === traced.series || !own
      ? allRuns
      : (ownRunFactors(series, settings.maxRunMs) ??
        drawnRunFactors({ meanMs: own.meanMs, percentiles: [] }, settings, random));

  const ownMb =
    traced.memoryMb ?? (traced.podMemoryMb && traced.podMemoryMb * settings.podMemoryShare);
  const roundedMb = 2 ** Math.ceil(Math.log2(Math.max(MIN_MEMORY_MB, ownMb ?? drawn.memoryMb)));
  const spec: FunctionSpec = {
    ...assumed,
    memoryMb: Math.min(roundedMb, settings.maxFunctionMb),
    // An import's function already stands for one caller, and has its real concurrency.
    ...(imported && { callers: undefined, concurrency: undefined, ...imported }),
    name: nameOf(traced, index),
    runMs: runs.meanMs,
    variation: Math.min(runs.variation, MAX_VARIATION),
  };
  return {
    spec,
    series,
    runs,
    isTimer: !series.offsetsUs && (traced.isTimer ?? (!isThinned && !!rhythmOf(traced.series))),
    isThinned,
    hasOwnRunTimes: !!(own ?? traced.runTimes ?? imported),
    hasOwnMemory: (ownMb ?? imported) !== undefined,
    isMemoryCut: !imported && roundedMb > settings.maxFunctionMb,
  };
}

function assumedTraits(
  settings: ServiceSettings,
  random: Random,
): Omit<FunctionSpec, 'name' | 'memoryMb' | 'runMs' | 'variation'> {
  const spread = (meanMs: number, variation: number): number =>
    Math.min(meanMs * random.logNormal(logDeviationOf(variation)), MAX_DURATION_MS);
  return {
    threads: random.uniform() < settings.computeShare ? 1 : settings.waitingThreads,
    callers: random.uniform() < settings.sharedShare ? settings.callers : undefined,
    createMs: spread(settings.createMs, settings.createSpread),
    initMs: Math.max(1, spread(settings.initMs, settings.initSpread)),
    startVariation: DEFAULT_VARIATION,
    concurrency: settings.concurrency,
    timeoutMs: settings.timeoutMs,
    crashShare: settings.crashShare,
    meanUpdateEveryMs: settings.meanUpdateEveryMs ?? undefined,
  };
}

/** Its last three characters are its own, since container pools look at those first. */
function nameOf({ name = '' }: TracedFunction, index: number): string {
  const stem = name
    .replace(/[^\w.-]/g, '')
    .replace(/^\W+/, '')
    .slice(0, MAX_NAME_CHARACTERS);
  return `${stem || 'f'}-${index.toString(36).padStart(3, '0')}`;
}
