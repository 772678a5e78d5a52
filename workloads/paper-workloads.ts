import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { sum } from '../lib/statistics';
import type { Scenario } from './scenario';
import { WindowChooser, type Choice } from './window-chooser';
import type { TraceWindow, WindowShape } from './window-pool';
import type { Workload } from './workload';
import { arrivalsOf } from './workload-source';

export interface WorkloadSize {
  readonly calls: number;
  /** Warm run time x threads, summed over the calls. */
  readonly cpuSeconds: number;
  readonly lengthSeconds: number;
}

export interface WorkloadTarget extends WorkloadSize {
  readonly name: string;
}

/** Table III of Yu, Irissappane, Wang and Lloyd, "FaaSRank", ACSOS 2021. */
export const TABLE_III: Readonly<Record<'single' | 'multi', readonly WorkloadTarget[]>> = {
  single: [
    { name: 'SC', calls: 292, cpuSeconds: 4368.71, lengthSeconds: 60 },
    { name: 'SA', calls: 408, cpuSeconds: 6196.89, lengthSeconds: 60 },
  ],
  multi: [
    { name: 'M1', calls: 209, cpuSeconds: 2640.94, lengthSeconds: 37 },
    { name: 'M2', calls: 178, cpuSeconds: 2656.32, lengthSeconds: 36 },
    { name: 'M3', calls: 201, cpuSeconds: 2656.69, lengthSeconds: 44 },
    { name: 'M4', calls: 201, cpuSeconds: 2751.87, lengthSeconds: 35 },
    { name: 'M5', calls: 226, cpuSeconds: 3347.33, lengthSeconds: 44 },
    { name: 'M6', calls: 253, cpuSeconds: 3492.49, lengthSeconds: 53 },
    { name: 'M7', calls: 256, cpuSeconds: 3738.29, lengthSeconds: 52 },
    { name: 'M8', calls: 276, cpuSeconds: 3846.15, lengthSeconds: 48 },
    { name: 'M9', calls: 318, cpuSeconds: 4026.24, lengthSeconds: 54 },
    { name: 'M10', calls: 295, cpuSeconds: 4659.86, lengthSeconds: 59 },
  ],
};

/** How far a workload's calls and CPU time may be from its row's, as a share. */
export const SIZE_TOLERANCE = 0.02;
/** The paper reads a trace's minutes as seconds. */
const MS_PER_MINUTE = 1000;
/** The tolerance is tight, so a single search can get stuck just outside it. */
const MAX_SEARCHES = 20;
const TARGETS = [...TABLE_III.single, ...TABLE_III.multi];

/** All rows of the table use windows of this shape, so that a trace is read only once. */
export const TABLE_III_SHAPE: WindowShape = {
  minutes: Math.max(...TARGETS.map(({ lengthSeconds }) => lengthSeconds)),
  maxCalls: Math.max(...TARGETS.map(({ calls }) => calls)),
};

export interface PaperWorkload {
  readonly target: WorkloadTarget;
  readonly size: WorkloadSize;
  /** False if the trace gave no workload within the tolerance, and this is the nearest found. */
  readonly matches: boolean;
  readonly workload: Workload;
}

/** Gives each function a window of the trace, such that the whole has the size of `target`. */
export function buildPaperWorkload(
  target: WorkloadTarget,
  functions: Scenario['functions'],
  windows: readonly TraceWindow[],
  seed: number,
): PaperWorkload {
  const traffic = {
    windowMinutes: target.lengthSeconds,
    msPerMinute: MS_PER_MINUTE,
    calls: rangeAround(target.calls),
    cpuSeconds: rangeAround(target.cpuSeconds),
  };
  const pool = windows
    .map((window) => firstMinutes(window, traffic.windowMinutes))
    .filter(({ calls }) => calls > 0);
  if (pool.length === 0) {
    throw new InputError(
      `workload ${target.name} needs calls in the first ${traffic.windowMinutes} minutes of an ` +
        'hour, and the trace has none; pass a larger trace',
    );
  }
  const random = new Random(seed, 'paper workload', target.name);
  const choice = nearestChoice(new WindowChooser({ functions, traffic }, pool), target, random);
  const arrivals = arrivalsOf(choice.windows, MS_PER_MINUTE, random);
  const lengthSeconds = Math.floor(arrivals.at(-1)!.atMs / 1000) + 1;
  return {
    target,
    size: { calls: choice.calls, cpuSeconds: choice.cpuSeconds, lengthSeconds },
    matches: choice.outcome !== 'out-of-range',
    workload: { functions, arrivals },
  };
}

function nearestChoice(chooser: WindowChooser, target: WorkloadSize, random: Random): Choice {
  const gap = ({ calls, cpuSeconds }: Choice): number =>
    Math.max(Math.abs(calls / target.calls - 1), Math.abs(cpuSeconds / target.cpuSeconds - 1));
  let nearest = chooser.choose(random);
  for (let search = 1; search < MAX_SEARCHES && nearest.outcome === 'out-of-range'; search++) {
    const choice = chooser.choose(random);
    if (gap(choice) < gap(nearest)) nearest = choice;
  }
  return nearest;
}

function rangeAround(value: number): { min: number; max: number } {
  return { min: value * (1 - SIZE_TOLERANCE), max: value * (1 + SIZE_TOLERANCE) };
}

function firstMinutes(window: TraceWindow, minutes: number): TraceWindow {
  const callsByMinute = window.callsByMinute.subarray(0, minutes);
  const startMinutes = window.startMinutes?.filter((minute) => minute < minutes);
  return { calls: sum(callsByMinute), callsByMinute, startMinutes };
}
