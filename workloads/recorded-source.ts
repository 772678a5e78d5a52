import { basename } from 'node:path';
import { InputError } from '../core/input-error';
import { Random } from '../core/random';
import type { Scenario } from './scenario';
import { readRecordedTrace } from './traces/read-trace';
import type { Arrival, Workload, WorkloadSource } from './workload';

/** Each episode is one window of a trace as it happened, in which a function has its own calls. */
export async function openRecordedSource(
  scenario: Scenario,
  path: string,
): Promise<WorkloadSource> {
  const { windowMinutes, msPerMinute, calls } = scenario.traffic;
  const { startsByName, notices } = await readRecordedTrace(path);
  const byWindow = new Map<number, Arrival[]>();
  scenario.functions.forEach(({ name }, functionIndex) => {
    for (const minute of startsByName.get(name) ?? []) {
      const window = Math.floor(minute / windowMinutes);
      const atMs = (minute - window * windowMinutes) * msPerMinute;
      if (!byWindow.has(window)) byWindow.set(window, []);
      byWindow.get(window)!.push({ atMs, functionIndex });
    }
    startsByName.delete(name);
  });
  if (byWindow.size === 0)
    throw new InputError(`${path}: no call is of a function of the scenario`);
  const windows = [...byWindow]
    .sort(([a], [b]) => a - b)
    .map(([, arrivals]) => arrivals.sort((a, b) => a.atMs - b.atMs));
  const cut = windows.filter(({ length }) => length > calls.max).length;
  /** Kept between draws, since sorting for each would take quadratic time over all episodes. */
  let order: { seed: number; windows: Arrival[][] } | undefined;
  return {
    description: basename(path),
    synthetic: false,
    distinctWorkloads: windows.length,
    notices: [
      ...notices,
      startsByName.size > 0 && `left out ${startsByName.size} functions that the scenario lacks`,
      cut > 0 && `${cut} of ${windows.length} windows end early, after traffic.calls.max calls`,
    ].filter((notice) => notice !== false),
    draw(seed, episode) {
      if (order?.seed !== seed) order = { seed, windows: shuffled(windows, seed) };
      // Every window comes once before any comes again.
      const window = order.windows.at(episode % windows.length)!;
      return workloadOf(scenario, window.slice(0, calls.max));
    },
  };
}

function shuffled(windows: readonly Arrival[][], seed: number): Arrival[][] {
  const random = new Random(seed, 'windows');
  return windows
    .map((window) => ({ window, rank: random.uniform() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ window }) => window);
}

/** With only the functions that are called, since the simulator rehearses each. */
function workloadOf({ functions }: Scenario, arrivals: readonly Arrival[]): Workload {
  const called = [...new Set(arrivals.map(({ functionIndex }) => functionIndex))];
  const places = new Map(called.map((index, place) => [index, place]));
  return {
    functions: called.map((index) => functions[index]!),
    arrivals: arrivals.map(({ atMs, functionIndex }) => {
      return { atMs, functionIndex: places.get(functionIndex)! };
    }),
  };
}
