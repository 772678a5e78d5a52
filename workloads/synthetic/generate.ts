import { Random } from '../../lib/random';
import type { TraceWindow, WindowShape } from '../window-pool';
import fittedFigures from './azure-2019.json';
import { FITTED_SHAPE, type Figures } from './figures';
import { quantileAt } from './quantiles';

const WINDOW_COUNT = 10_000;

/**
 * The windows of a synthetic trace. They are always the same, so that a workload depends on its
 * seed alone.
 */
export function syntheticWindows(
  { minutes, maxCalls }: WindowShape,
  figures: Figures = fittedFigures,
): TraceWindow[] {
  const random = new Random('synthetic windows');
  const windows: TraceWindow[] = [];
  for (let index = 0; index < WINDOW_COUNT; index++) {
    const fittedCalls = quantileAt(figures.callsQuantiles, (index + 0.5) / WINDOW_COUNT);
    const calls = Math.max(1, Math.round((fittedCalls * minutes) / FITTED_SHAPE.minutes));
    // The quantiles ascend, so no later window would fit either.
    if (calls > maxCalls && windows.length > 0) break;
    const band = figures.bands.findLast((b) => b.minCalls <= fittedCalls) ?? figures.bands[0]!;
    const window = { calls: Math.min(calls, maxCalls), callsByMinute: new Uint32Array(minutes) };
    if (random.uniform() < band.steadyShare) {
      spreadEvenly(window, random);
    } else {
      const dispersion = quantileAt(band.dispersionQuantiles, random.uniform());
      spreadInBursts(window, dispersion, band.burstMinutes, random);
    }
    windows.push(window);
  }
  return windows;
}

function spreadEvenly({ calls, callsByMinute }: TraceWindow, random: Random): void {
  const phase = random.uniform();
  const callsBefore = (minute: number): number =>
    Math.floor((calls * minute) / callsByMinute.length + phase);
  callsByMinute.forEach((_, minute) => {
    callsByMinute[minute] = callsBefore(minute + 1) - callsBefore(minute);
  });
}

/**
 * A Pólya urn: each call opens a burst at a random time or joins the burst of an earlier call.
 * Two calls then share a burst with probability 1 / (1 + novelty), which sets the dispersion.
 */
function spreadInBursts(
  { calls, callsByMinute }: TraceWindow,
  dispersion: number,
  burstMinutes: number,
  random: Random,
): void {
  const minutes = callsByMinute.length;
  const excess = Math.max(dispersion - 1, Number.EPSILON);
  // A very high dispersion can only come from a burst that is shorter than the typical one.
  const width = Math.max(1, Math.min(burstMinutes, (calls - 1) / excess));
  const novelty = Math.max(0, (calls - 1) / (excess * width) - 1);
  const burstOfCall = new Uint16Array(calls);
  for (let call = 0; call < calls; call++) {
    const joins = random.uniform() * (call + novelty) < call;
    const burst = joins ? burstOfCall[random.index(call)]! : random.index(minutes);
    burstOfCall[call] = burst;
    callsByMinute[(burst + random.index(width)) % minutes]!++;
  }
}
