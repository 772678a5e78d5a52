import { mean, sum, variance } from '../../lib/statistics';
import { rhythmOf, type Rhythm, type Series } from '../service/series';
import { DAY_MINUTES, type DayBand, type DayFigures } from './figures';
import { quantilesOf, rounded } from './quantiles';

const BAND_MIN_MINUTES = [1, 12, 48, 144, 360, 720, 1200];
const STEPS = 10;
/** Quantiles are interpolated geometrically, so none may be 0. */
const MIN_UNEVENNESS = 0.001;

/** Summarises series of one whole day each in the figures that the generator of days needs. */
export function fitDays(days: readonly Series[]): DayFigures {
  const rhythms = new Map<string, Rhythm & { functions: number }>();
  const irregular: Series[] = [];
  for (const day of days) {
    const rhythm = rhythmOf(day);
    // A timer that is on for a part of the day only is better described by its pauses.
    if (!rhythm || day.minutes.length * rhythm.periodMinutes < 0.9 * DAY_MINUTES) {
      irregular.push(day);
      continue;
    }
    const key = `${rhythm.periodMinutes} ${rhythm.calls}`;
    rhythms.set(key, { ...rhythm, functions: 1 + (rhythms.get(key)?.functions ?? 0) });
  }
  const bands = BAND_MIN_MINUTES.flatMap((least, index) => {
    const end = BAND_MIN_MINUTES[index + 1] ?? Infinity;
    const members = irregular.filter(
      ({ minutes }) => minutes.length >= least && minutes.length < end,
    );
    return members.length > 0 ? [fitBand(members)] : [];
  });
  const timers = [...rhythms.values()]
    .sort((a, b) => a.periodMinutes - b.periodMinutes || a.calls - b.calls)
    .map(({ periodMinutes, calls, functions }) => ({
      periodMinutes,
      calls,
      share: rounded(functions / days.length),
    }));
  const withShare = bands.map(({ functions, ...band }) => ({
    share: rounded(functions / days.length),
    ...band,
  }));
  return { timers, bands: withShare };
}

/** The idle minutes after each minute with calls. The day's end is joined to its start. */
export function pausesOf({ minutes }: Series): Uint32Array {
  return minutes.map((minute, at) => (minutes[at + 1] ?? minutes[0]! + DAY_MINUTES) - minute - 1);
}

function fitBand(days: readonly Series[]): Omit<DayBand, 'share'> & { functions: number } {
  const over = (measure: (day: Series) => number | undefined): number[] => {
    const values = days.flatMap((day) => measure(day) ?? []);
    return quantilesOf(values.length > 0 ? values : [1], STEPS);
  };
  return {
    functions: days.length,
    activeMinutes: over(({ minutes }) => minutes.length),
    callsPerActiveMinute: over(({ counts }) => mean(counts)),
    longestPauseShare: over((day) => Math.max(...pausesOf(day)) / sum(pausesOf(day)) || undefined),
    pauseUnevenness: over((day) => unevennessOf(pausesOf(day).sort().subarray(0, -1))),
    callUnevenness: over(({ counts }) => unevennessOf(counts.map((calls) => calls - 1))),
  };
}

/**
 * The squared coefficient of variation of the gamma weights by which `split` would give such parts.
 * It is undefined where the parts are too few or too small to show it.
 */
function unevennessOf(parts: Uint32Array): number | undefined {
  const [{ length }, total] = [parts, sum(parts)];
  if (length < 2 || total < 2) return undefined;
  // Whole numbers vary by this much even under equal weights.
  const fraction = mean(parts) % 1;
  const squared = Math.max(0, variance(parts) - fraction * (1 - fraction)) / mean(parts) ** 2;
  return Math.max(MIN_UNEVENNESS, (length * squared) / Math.max(1, length - 1 - squared));
}
