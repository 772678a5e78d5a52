import { InputError } from '../../lib/input-error';
import { DETAIL_COLUMNS, orderOf } from '../timeline';
import type { FunctionCalls } from '../traces/calls';
import { RUN_TIMES, type Calls, type Notify } from '../traces/layout';
import type { FunctionSpec } from '../workload';
import { Sample, type SampleSettings } from './sample';
import { MINUTE_US, seriesOfCalls } from './series';
import type { ServiceTrace, TracedFunction } from './service-trace';

/** Nearly two years. */
const MAX_MINUTES = 1_000_000;

/** A function's calls in one file. */
interface Part extends FunctionCalls {
  readonly originMinutes: number;
}

/**
 * Reads files with a row for each call, which share one clock. `imported` are the functions of the
 * scenario that an import wrote beside its trace.
 */
export async function readCalls(
  files: readonly Calls[],
  imported: readonly FunctionSpec[] | undefined,
  settings: SampleSettings,
  notify: Notify,
): Promise<ServiceTrace> {
  const sample = new Sample<Part[]>(settings);
  const specs = new Map(imported?.map((spec) => [spec.name, spec]));
  let firstMinute = Infinity;
  for (const [file, contents] of files.entries()) {
    const further = imported ? [DETAIL_COLUMNS.runFactor] : RUN_TIMES;
    const { functions, originMinutes } = await contents.read(notify, further);
    firstMinute = Math.min(firstMinute, originMinutes);
    for (const calls of functions) {
      if (imported && !specs.has(calls.name))
        notify('left out functions that the imported scenario lacks');
      else sample.offer(calls.id, file, () => []).member?.push({ ...calls, originMinutes });
    }
  }
  const functions = sample
    .values()
    .map((parts) => tracedOf(parts, firstMinute, specs.get(parts[0]!.name)));
  const minutes = Math.max(0, ...functions.map(({ series }) => series.minutes.at(-1)! + 1));
  return { functions, minutes, allFunctions: sample.seen };
}

function tracedOf(
  parts: readonly Part[],
  firstMinute: number,
  imported?: FunctionSpec,
): TracedFunction {
  const startsUs = Float64Array.from(
    parts.flatMap(({ startMinutes, originMinutes }) =>
      startMinutes.map((start) => Math.round((start + (originMinutes - firstMinute)) * MINUTE_US)),
    ),
  );
  if (startsUs.some((startUs) => startUs >= MAX_MINUTES * MINUTE_US)) {
    throw new InputError(
      `the calls may span at most ${MAX_MINUTES} minutes; look for a wrong time`,
    );
  }
  const values = parts.flatMap((part) => part.values[0] ?? part.startMinutes.map(() => NaN));
  const order = orderOf(startsUs);
  // An import's values are multiples of its function's mean.
  const runsMs = Float32Array.from(order, (call) => values[call]! * (imported?.runMs ?? 1));
  const series = seriesOfCalls(
    Float64Array.from(order, (call) => startsUs[call]!),
    runsMs,
  );
  return { key: parts[0]!.id, name: parts[0]!.name, series, imported };
}
