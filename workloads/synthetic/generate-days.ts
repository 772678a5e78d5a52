import { InputError } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { sum } from '../../lib/statistics';
import type { SampleSettings } from '../service/sample';
import { seriesOfCounts, type Rhythm } from '../service/series';
import { MAX_LISTED_MINUTES, type ServiceTrace } from '../service/service-trace';
import fittedFigures from './azure-2019-days.json';
import { DAY_MINUTES, type DayBand, type DayFigures } from './figures';
import { quantileAt } from './quantiles';

/** Makes up whole days, at least `minMinutes` in all, in which each function keeps its habits. */
export function syntheticTrace(
  minMinutes: number,
  { functions: count, seed }: SampleSettings,
  figures: DayFigures = fittedFigures,
): ServiceTrace {
  const minutes = Math.ceil(minMinutes / DAY_MINUTES) * DAY_MINUTES;
  if (count * minutes > 2 * MAX_LISTED_MINUTES) {
    throw new InputError(
      `${count} functions for ${minutes} min are more than the generator makes; their product ` +
        `may be at most ${2 * MAX_LISTED_MINUTES}`,
    );
  }
  const kinds = [...figures.timers, ...figures.bands];
  const allShares = sum(kinds.map(({ share }) => share));
  const functions = Array.from({ length: count }, (_, index) => {
    const random = new Random(seed, 'synthetic days', index);
    let left = random.uniform() * allShares;
    const kind = kinds.find(({ share }) => (left -= share) < 0) ?? kinds.at(-1)!;
    const callsByMinute = new Uint32Array(minutes);
    if ('periodMinutes' in kind) fillRegular(callsByMinute, kind, random);
    else fillIrregular(callsByMinute, kind, random);
    return { key: String(index), series: seriesOfCounts(callsByMinute) };
  });
  return { functions, minutes, allFunctions: count };
}

function fillRegular(
  callsByMinute: Uint32Array,
  { periodMinutes, calls }: Rhythm,
  random: Random,
): void {
  for (
    let minute = random.index(periodMinutes);
    minute < callsByMinute.length;
    minute += periodMinutes
  ) {
    callsByMinute[minute] = calls;
  }
}

/** Each day's idle minutes are split into pauses, and its calls among the minutes between those. */
function fillIrregular(callsByMinute: Uint32Array, band: DayBand, random: Random): void {
  const draw = (quantiles: readonly number[]): number => quantileAt(quantiles, random.uniform());
  const active = Math.round(draw(band.activeMinutes));
  const furtherCalls = Math.round(active * (draw(band.callsPerActiveMinute) - 1));
  const [pauseUnevenness, callUnevenness] = [draw(band.pauseUnevenness), draw(band.callUnevenness)];
  const idle = DAY_MINUTES - active;
  const otherIdle = Math.round(idle * (1 - draw(band.longestPauseShare)));
  for (let dayStart = 0; dayStart < callsByMinute.length; dayStart += DAY_MINUTES) {
    const pauses = split(otherIdle, active - 1, pauseUnevenness, random);
    let minute = random.index(DAY_MINUTES);
    split(furtherCalls, active, callUnevenness, random).forEach((further, nth) => {
      callsByMinute[dayStart + (minute % DAY_MINUTES)] = 1 + further;
      // The longest pause is what remains of the day after the last of these minutes.
      minute += 1 + (pauses[nth] ?? 0);
    });
  }
}

/** Splits a whole number by gamma weights whose squared coefficient of variation is `unevenness`. */
function split(total: number, parts: number, unevenness: number, random: Random): Uint32Array {
  const weights = new Float64Array(parts).map(
    () => gamma(1 / unevenness, random) + Number.MIN_VALUE,
  );
  const allWeight = sum(weights);
  let [weight, given] = [0, 0];
  return Uint32Array.from(weights, (own) => {
    const before = given;
    given = Math.round(total * ((weight += own) / allWeight));
    return given - before;
  });
}

/** Marsaglia and Tsang's method. */
function gamma(shape: number, random: Random): number {
  if (shape < 1) return gamma(shape + 1, random) * random.uniform() ** (1 / shape);
  const centre = shape - 1 / 3;
  for (;;) {
    const normal = random.normal();
    const cube = (1 + normal / Math.sqrt(9 * centre)) ** 3;
    const logChance = normal ** 2 / 2 + centre * (1 - cube + Math.log(cube));
    if (cube > 0 && Math.log(random.uniform()) < logChance) return centre * cube;
  }
}
