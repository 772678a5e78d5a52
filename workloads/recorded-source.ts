import { basename } from 'node:path';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { shuffled } from './draws';
import { IMPORTED_NAME, type Scenario } from './scenario';
import {
  callsIn,
  DETAIL_COLUMNS,
  DETAILS,
  timelineOf,
  windowsOf,
  type Details,
  type Span,
  type Timeline,
} from './timeline';
import { TimelinePlayer } from './timeline-player';
import { readRecordedTrace } from './traces/read-trace';
import type { RecordedCall, WorkloadSource } from './workload';

const MINUTE_MS = 60_000;

/**
 * Plays a trace as it happened. Each episode is one window of it, and each function gets the calls
 * that were recorded under its name.
 */
export async function openRecordedSource(
  scenario: Scenario,
  path: string,
): Promise<WorkloadSource> {
  const columns = DETAILS.map((name) => DETAIL_COLUMNS[name]);
  const { startsByName, valuesByName, notices } = await readRecordedTrace(path, columns);
  const functions = scenario.functions.map(({ name }) => {
    const arrivedMs = (startsByName.get(name) ?? []).map((minute) => minute * MINUTE_MS);
    startsByName.delete(name);
    const values = valuesByName.get(name) ?? [];
    return { arrivedMs, ...Object.fromEntries(DETAILS.map((detail, at) => [detail, values[at]])) };
  });
  const timeline = timelineOf(functions, valuesByName.size > 0);
  if (timeline.arrivedMs.length === 0)
    throw new InputError(`${path}: no call is of a function of the scenario`);
  const source = recordedSource(scenario, timeline, basename(path));
  return {
    ...source,
    notices: [
      ...notices,
      startsByName.size > 0 && `left out ${startsByName.size} functions that the scenario lacks`,
      !timeline.details &&
        scenario.name === IMPORTED_NAME &&
        'the trace does not say what its calls took, so these figures are no forecast; import again',
      ...source.notices!,
    ].filter((notice) => notice !== false),
  };
}

export function recordedSource(
  scenario: Scenario,
  timeline: Timeline,
  description: string,
): WorkloadSource {
  const { windowMinutes, calls } = scenario.traffic;
  const windowMs = windowMinutes * MINUTE_MS;
  const windows = windowsOf(timeline, windowMs);
  const cut = windows.filter(({ first, end }) => end - first > calls.max).length;
  const player = new TimelinePlayer(scenario, timeline);
  /** Kept between draws, since sorting for each would take quadratic time over all episodes. */
  let order: { seed: number; windows: Span[] } | undefined;
  const spanOf = (seed: number, episode: number): Span => {
    if (order?.seed !== seed)
      order = { seed, windows: shuffled(windows, new Random(seed, 'windows')) };
    // Every window comes once before any comes again.
    const { first, end } = order.windows.at(episode % windows.length)!;
    return { first, end: Math.min(end, first + calls.max) };
  };
  const { details, arrivedMs } = timeline;
  return {
    description,
    synthetic: false,
    overloadShare: scenario.traffic.overloadShare,
    clocksKnown: scenario.traffic.clocksKnown,
    distinctWorkloads: windows.length,
    notices:
      cut > 0
        ? [`${cut} of ${windows.length} windows end early, after traffic.calls.max calls`]
        : [],
    draw(seed, episode) {
      const span = spanOf(seed, episode);
      return player.workloadOf(span, Math.floor(arrivedMs[span.first]! / windowMs) * windowMs);
    },
    ...(details &&
      scenario.traffic.checkReplay !== false && {
        recorded: (seed: number, episode: number) =>
          callsIn(spanOf(seed, episode)).map((call) => recordedCallOf(details, call)),
      }),
  };
}

function recordedCallOf(details: Details, call: number): RecordedCall {
  const { waitMs, initMs, runMs, statusCode, delayMs, createDelayMs } = details;
  return {
    fctMs: waitMs[call]! + initMs[call]! + runMs[call]!,
    cold: initMs[call]! > 0,
    failed: statusCode[call] !== 0,
    inIncident: delayMs[call]! + createDelayMs[call]! > 0,
  };
}
