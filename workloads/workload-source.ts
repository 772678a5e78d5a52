import { basename, resolve } from 'node:path';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { openRecordedSource } from './recorded-source';
import type { Scenario } from './scenario';
import { steadySource } from './steady-source';
import { syntheticWindows } from './synthetic/generate';
import { readTrace, type Trace } from './traces/read-trace';
import { withWarmUp } from './warm-up';
import { WindowChooser, type Choice } from './window-chooser';
import type { TraceWindow, WindowShape } from './window-pool';
import { workflowSource } from './workflow-scenario';
import type { Arrival, WorkloadSource } from './workload';

const TRIAL_DRAWS = 20;
/** With fewer, the same window often serves two functions of one workload. */
const MIN_WINDOWS_PER_FUNCTION = 5;

/**
 * `tracePath` is an Azure Functions trace or a folder of them; without it, calls are synthetic.
 * `excludedPath` is another, whose windows are left out of the first.
 */
export async function openWorkloadSource(
  scenario: Scenario,
  tracePath?: string,
  excludedPath?: string,
): Promise<WorkloadSource> {
  if (scenario.workflow) {
    const notices = tracePath === undefined ? [] : ["a workflow's runs follow no trace"];
    const source = workflowSource(scenario.workflow, scenario.functions, scenario.warmUpMs);
    return { ...source, notices };
  }
  if (scenario.traffic.trace !== undefined) {
    if (excludedPath !== undefined)
      throw new InputError('--exclude does not go with traffic.trace');
    return openRecordedSource(scenario, tracePath ?? scenario.traffic.trace);
  }
  if (scenario.traffic.steady && tracePath === undefined) return steadySource(scenario);
  const shape = { minutes: scenario.traffic.windowMinutes, maxCalls: scenario.traffic.calls.max };
  const { windows, notices, description, synthetic } = await openWindows(
    shape,
    tracePath,
    excludedPath,
  );
  const choosers = choosersOf(scenario, windows);
  const isSmall =
    windows.length < (MIN_WINDOWS_PER_FUNCTION * scenario.functions.length) / scenario.tenants;
  return {
    description,
    synthetic,
    notices: [
      ...notices,
      ...(isSmall ? [`functions reuse windows: only ${windows.length} are usable`] : []),
      ...rangeNotices(choosers[0]!),
    ],
    draw(seed, episode) {
      const random = new Random(seed, 'arrivals', episode);
      const chosen = choosers.flatMap((chooser) => chooser.choose(random).windows);
      const { functions, traffic, warmUpMs } = scenario;
      const drawPass = (): Arrival[] => arrivalsOf(chosen, traffic.msPerMinute, random);
      const passMs = traffic.windowMinutes * traffic.msPerMinute;
      return withWarmUp({ functions, arrivals: drawPass() }, { warmUpMs, passMs }, drawPass);
    },
  };
}

export type Windows = Trace & Pick<WorkloadSource, 'description' | 'synthetic'>;

export async function openWindows(
  shape: WindowShape,
  tracePath?: string,
  excludedPath?: string,
): Promise<Windows> {
  if (tracePath === undefined) {
    const description = 'synthetic, fitted to Azure 2019';
    return { windows: syntheticWindows(shape), notices: [], description, synthetic: true };
  }
  const trace = await readTrace(tracePath, shape, excludedPath);
  return { ...trace, description: basename(resolve(tracePath)), synthetic: false };
}

function choosersOf(scenario: Scenario, windows: readonly TraceWindow[]): WindowChooser[] {
  const { tenants, functions, traffic } = scenario;
  const each = functions.length / tenants;
  return Array.from({ length: tenants }, (_, tenant) => {
    const own = functions.slice(tenant * each, (tenant + 1) * each);
    return new WindowChooser({ functions: own, traffic }, windows);
  });
}

export function arrivalsOf(
  windows: readonly TraceWindow[],
  msPerMinute: number,
  random: Random,
): Arrival[] {
  const arrivals: Arrival[] = [];
  windows.forEach(({ callsByMinute, startMinutes }, functionIndex) => {
    const add = (minute: number): void => {
      arrivals.push({ atMs: minute * msPerMinute, functionIndex });
    };
    if (startMinutes) return startMinutes.forEach(add);
    callsByMinute.forEach((calls, minute) => {
      for (let call = 0; call < calls; call++) add(minute + random.uniform());
    });
  });
  return arrivals.sort((a, b) => a.atMs - b.atMs);
}

/** A few trial draws tell the user beforehand how well the windows suit the scenario. */
function rangeNotices(chooser: WindowChooser): string[] {
  const random = new Random('trial draws');
  const trials = Array.from({ length: TRIAL_DRAWS }, () => chooser.choose(random));
  const having = (outcome: Choice['outcome']): Choice[] =>
    trials.filter((trial) => trial.outcome === outcome);
  const [missed, adjusted] = [having('out-of-range'), having('adjusted')];
  if (missed[0]) {
    const { calls, cpuSeconds } = missed[0];
    return [
      `${missed.length} of ${TRIAL_DRAWS} trial workloads miss the scenario's ranges and only ` +
        `come as near as they can, such as ${calls} calls and ${Math.round(cpuSeconds)} CPU seconds; ` +
        'the traffic has no busier or quieter series, so change the ranges or the number of functions',
    ];
  }
  if (adjusted.length === 0) return [];
  return [
    `${adjusted.length} of ${TRIAL_DRAWS} trial workloads reach the scenario's ranges only by ` +
      'swapping windows, so they are not typical of the traffic',
  ];
}
