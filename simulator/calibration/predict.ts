import type { CallResult } from '../../core/episodes/call-result';
import type { SchedulerDefinition } from '../../core/episodes/environment';
import type { RealCall, RealRun } from '../../core/episodes/real-run';
import { InputError } from '../../lib/input-error';
import type { Scenario } from '../../workloads/scenario';
import { warmRunMsOf } from '../../workloads/warm-run';
import type { Workload } from '../../workloads/workload';
import { environmentOf } from '../simulated-environment';
import { withOverheads, withTrueHomes, type Overheads } from './overheads';

/** Start-up times and ties are still left to chance, so each run is simulated several times. */
const DRAWS = 6;

export interface ObservedRun extends Pick<RealRun, 'calls' | 'warmUpCalls'> {
  readonly scenario: Scenario;
  readonly scheduler: SchedulerDefinition;
}

/** What a real call and a simulated one can be compared by. */
export interface TimedCall extends Pick<CallResult, 'fctMs' | 'initMs' | 'cold' | 'failure'> {
  readonly delayMs: number;
  /** Its function had had no call for the pause grace, so a warm start was a resume. */
  readonly isAfterPause: boolean;
}

/** The run's counted calls, as they went. */
export function observed(run: ObservedRun): TimedCall[] {
  const { functions, invokers } = run.scenario;
  const { arrivals } = workloadOf(run, run.scenario);
  const afterPause = callsAfterPause(run);
  const first = arrivals.length - run.calls.length;
  return run.calls.map(({ fctMs, initMs, cold, failure, runFactor }, index) => {
    const spec = functions[arrivals[first + index]!.functionIndex]!;
    const delayMs = fctMs - warmRunMsOf(spec, invokers, runFactor);
    return { fctMs, initMs, cold, failure, delayMs, isAfterPause: afterPause[first + index]! };
  });
}

/** What the simulator makes of the run's arrivals: the counted calls of all its draws together. */
export async function predicted(
  run: ObservedRun,
  packageName: string,
  overheads?: Overheads,
): Promise<TimedCall[]> {
  const deployed = withTrueHomes(run.scenario, packageName);
  const scenario = overheads ? withOverheads(deployed, overheads) : deployed;
  const setting = { scenario, workload: workloadOf(run, scenario), packageName };
  const environment = environmentOf(() => setting, 1);
  const afterPause = callsAfterPause(run);
  const calls: TimedCall[] = [];
  for (let workload = 0; workload < DRAWS; workload++) {
    await environment.streamEpisode(run.scheduler, { workload, attempt: 0 }, (result) => {
      const { callId, fctMs, initMs, cold, failure, warmRunMs } = result;
      const isAfterPause = afterPause[Number(callId)]!;
      calls.push({ fctMs, initMs, cold, failure, delayMs: fctMs - warmRunMs!, isAfterPause });
    });
  }
  return calls;
}

function allCallsOf({ warmUpCalls = [], calls }: ObservedRun): RealCall[] {
  return [...warmUpCalls, ...calls];
}

function workloadOf(run: ObservedRun, { functions }: Scenario): Workload {
  const indexes = new Map(functions.map(({ name }, index) => [name, index]));
  const warmUpMs = -(run.warmUpCalls?.[0]?.arrivedMs ?? 0);
  const arrivals = allCallsOf(run).map(({ arrivedMs, functionName, runFactor }) => {
    const functionIndex = indexes.get(functionName);
    if (functionIndex !== undefined)
      return { atMs: warmUpMs + arrivedMs, functionIndex, runFactor };
    throw new InputError(`the runs' scenario has no function "${functionName}"`);
  });
  return { functions, arrivals, warmUpMs };
}

function callsAfterPause(run: ObservedRun): boolean[] {
  const lastMsByFunction = new Map<string, number>();
  return allCallsOf(run).map(({ functionName, arrivedMs }) => {
    const gapMs = arrivedMs - (lastMsByFunction.get(functionName) ?? -Infinity);
    lastMsByFunction.set(functionName, arrivedMs);
    return gapMs > run.scenario.platform.pauseGraceMs;
  });
}
