import { mean, percentile, sum } from '../../lib/statistics';
import { rhythmOf, type Series } from '../service/series';
import { DAY_MINUTES } from './figures';
import { pausesOf } from './fit-days';

const IDLE_MINUTES = 10;

/** What matters to containers in series of one day each. It shows how near a fit has come. */
export function dayMeasures(days: readonly Series[]): Record<string, number> {
  const calls = days.map(({ counts }) => sum(counts));
  const busiest = days.map(({ counts }) => Math.max(...counts));
  const pausesPerDay = (least: number, end: number): number =>
    mean(days.map((day) => pausesOf(day).filter((pause) => pause >= least && pause < end).length));
  return {
    'calls a day, 10th percentile': percentile(calls, 0.1),
    'calls a day, median': percentile(calls, 0.5),
    'calls a day, 90th percentile': percentile(calls, 0.9),
    'calls in the busiest minute, 90th percentile': percentile(busiest, 0.9),
    'share of regular functions': days.filter(rhythmOf).length / days.length,
    'pauses of 1 to 9 minutes a day': pausesPerDay(1, IDLE_MINUTES),
    'pauses of 10 to 59 minutes a day': pausesPerDay(IDLE_MINUTES, 60),
    'pauses of an hour or more a day': pausesPerDay(60, DAY_MINUTES),
  };
}
