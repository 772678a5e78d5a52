import { estimatedJoules } from '../../protocol/machine-facts';
import type { FunctionDemand } from '../../view/function-demands';
import type { InvokerView } from '../../view/invoker-view';
import type { AutoscaledSettings } from './settings';

/**
 * HeROsim stretches each figure, and then each ratio, over a range from 1 to this. Its published
 * code has 10, but only the 14 of its comments gives the paper's thresholds of 489 and 1292.
 */
const RANGE_TOP = 14;

interface ClassFigures {
  readonly runMs: number;
  /** These two are NaN if unknown. */
  readonly energyJoules: number;
  readonly price: number;
}

/** HeROfake's equation 6: the calls in flight that a replica on each class of hardware is for. */
export function thresholdsByHardware(
  settings: AutoscaledSettings,
  demand: FunctionDemand,
  usable: readonly InvokerView[],
): Map<string, number> {
  const classes = new Map<string, ClassFigures>();
  for (const invoker of usable) {
    const { hardware } = invoker.work;
    if (!classes.has(hardware)) classes.set(hardware, figuresOf(invoker, demand));
  }
  const all = [...classes.values()];
  const baseline = all.indexOf(all.toSorted(byPriceThenSlowness)[0]!);
  const gainsIn = (figure: keyof ClassFigures): number[] => {
    const values = stretched(all.map((figures) => figures[figure]));
    return stretched(values.map((value) => values[baseline]! / value));
  };
  const [time, energy, price] = [gainsIn('runMs'), gainsIn('energyJoules'), gainsIn('price')];
  return new Map(
    [...classes.keys()].map((hardware, index) => {
      const gain =
        settings['threshold-time'] * time[index]! +
        settings['threshold-energy'] * energy[index]! +
        settings['threshold-price'] * price[index]!;
      return [hardware, settings.concurrency * (index === baseline ? 1 : gain)];
    }),
  );
}

/** An invoker's learned pace is left out, since stretching would make much of its noise. */
function figuresOf({ work, machine }: InvokerView, demand: FunctionDemand): ClassFigures {
  const profile = demand.byHardware?.get(work.hardware);
  const runMs = (profile?.runRatio ?? 1) * demand.runMs.value;
  const energyJoules =
    profile?.energyJoules ?? estimatedJoules(machine, runMs, demand.threads / work.host.cores);
  return { runMs, energyJoules, price: machine.price ?? NaN };
}

/** HeROsim's baseline is the cheapest class. Without prices, the slowest is the nearest thing. */
function byPriceThenSlowness(a: ClassFigures, b: ClassFigures): number {
  return a.price - b.price || b.runMs - a.runMs;
}

/** A figure that all classes share, or that one of them lacks, makes no difference. */
function stretched(values: readonly number[]): number[] {
  const least = Math.min(...values);
  const span = Math.max(...values) - least;
  return values.map((value) => (span > 0 ? 1 + ((RANGE_TOP - 1) * (value - least)) / span : 1));
}
