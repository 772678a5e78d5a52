import type { CallResult } from '../../core/episodes/call-result';
import { InputError } from '../../lib/input-error';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { RealCall } from '../../core/episodes/real-run';
import { mean, percentile, sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import { environmentOf } from '../simulated-environment';
import { withOverheads, withTrueHomes, type Overheads } from './overheads';

/** Start-up times and ties are still left to chance, so each run is simulated several times. */
const DRAWS = 6;
/** The search multiplies and divides each overhead by these in turn, while that helps. */
const STEPS = [2, 1.4, 1.15, 1.05];
const MAX_SWEEPS_PER_STEP = 4;
/** The quickest calls are those that ran without contention. */
const UNDISTURBED_SHARE = 0.1;
const FIRST_GUESS_MS = { initOverheadMs: 100, runOverheadMs: 10 };

export interface ObservedRun {
  readonly scenario: Scenario;
  readonly policy: PolicyDefinition;
  readonly calls: readonly RealCall[];
}

type Timed = Pick<CallResult, 'fctMs' | 'initMs' | 'cold'>;

/** What the simulator makes of each run's arrivals: the calls of all its draws together. */
export async function predict(
  runs: readonly ObservedRun[],
  packageName: string,
  overheads?: Overheads,
): Promise<Timed[][]> {
  const predictions: Timed[][] = [];
  for (const { policy, calls, scenario: asWritten } of runs) {
    const deployed = withTrueHomes(asWritten, packageName);
    const scenario = overheads ? withOverheads(deployed, overheads) : deployed;
    const { functions } = scenario;
    const indexes = new Map(functions.map(({ name }, index) => [name, index]));
    const arrivals = calls.map(({ arrivedMs: atMs, functionName, runFactor }) => {
      const functionIndex = indexes.get(functionName);
      if (functionIndex !== undefined) return { atMs, functionIndex, runFactor };
      throw new InputError(`the runs' scenario has no function "${functionName}"`);
    });
    const setting = { scenario, workload: { functions, arrivals }, packageName };
    const environment = environmentOf(() => setting, 1);
    const simulated: Timed[][] = [];
    for (let workload = 0; workload < DRAWS; workload++) {
      simulated.push(await environment.runEpisode(policy, { workload, attempt: 0 }));
    }
    predictions.push(simulated.flat());
  }
  return predictions;
}

/** `dispatchMs` is read off the warm calls. The others are searched for, one at a time. */
export async function fitOverheads(
  runs: readonly ObservedRun[],
  simulate: (overheads: Overheads) => Promise<Timed[][]>,
): Promise<Overheads> {
  const errorOf = async (overheads: Overheads): Promise<number> => {
    const predictions = await simulate(overheads);
    return sum(runs.map(({ calls }, run) => squaredError(calls, predictions[run]!)));
  };
  let best = firstGuess(
    runs[0]!.scenario,
    runs.flatMap(({ calls }) => calls),
  );
  let leastError = await errorOf(best);
  const names = (
    ['createMs', 'initOverheadMs', 'runOverheadMs', 'removeMs', 'sharedHostCores'] as const
  ).filter((name) => best[name] !== undefined);
  for (const step of STEPS) {
    for (
      let sweep = 0, before = Infinity;
      leastError < before && sweep < MAX_SWEEPS_PER_STEP;
      sweep++
    ) {
      before = leastError;
      for (const name of names) {
        for (const factor of [step, 1 / step]) {
          const trial = { ...best, [name]: Number((factor * best[name]!).toPrecision(3)) };
          const error = await errorOf(trial);
          if (error >= leastError) continue;
          [best, leastError] = [trial, error];
          break;
        }
      }
    }
  }
  return best;
}

function firstGuess({ invokers, platform }: Scenario, calls: readonly RealCall[]): Overheads {
  const shortWaitMs = (cold: boolean): number => {
    const waitsMs = calls
      .filter((call) => call.cold === cold)
      .map((call) => call.waitMs - call.heldMs);
    return Math.max(1, percentile(waitsMs, UNDISTURBED_SHARE));
  };
  const dispatchMs = shortWaitMs(false) || platform.dispatchMs;
  const sharedHostCores = invokers.find((group) => group.sharedHostCores)?.sharedHostCores;
  return {
    dispatchMs,
    createMs: Math.max(1, shortWaitMs(true) - dispatchMs) || 1,
    ...FIRST_GUESS_MS,
    ...(sharedHostCores !== undefined && { sharedHostCores, removeMs: platform.removeMs }),
  };
}

/**
 * Cold calls, warm calls and `/init` count apart too, or one overhead could stand in for another.
 */
function squaredError(real: readonly Timed[], simulated: readonly Timed[]): number {
  const ofReal = meansMs(real);
  // NaN if either has no call of that kind.
  return sum(meansMs(simulated).map((meanMs, kind) => Math.log(meanMs / ofReal[kind]!) ** 2 || 0));
}

function meansMs(calls: readonly Timed[]): number[] {
  const [cold, warm] = [calls.filter((call) => call.cold), calls.filter((call) => !call.cold)];
  return [
    ...[calls, cold, warm].map((some) => mean(some.map(({ fctMs }) => fctMs))),
    mean(cold.map(({ initMs }) => initMs)),
  ];
}
