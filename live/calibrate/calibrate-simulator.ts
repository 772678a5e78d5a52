import { isDeepStrictEqual } from 'node:util';
import { modelPathOf, resolvePolicy } from '../../adapters/policies/resolve-policy';
import { meanFctMs } from '../../core/episodes/call-result';
import type { SchedulerDefinition } from '../../core/episodes/environment';
import type { RealCall } from '../../core/episodes/real-run';
import { keeperNamed, splitKeeper } from '../../core/registry/keepers';
import { openWhiskSchedulerNamed, STOCK } from '../../core/registry/openwhisk-schedulers';
import { isBuiltIn } from '../../core/registry/policies';
import { presentNameOf } from '../../core/registry/stored-models';
import { pairedEpisodes, type RealRuns } from '../../evaluation/real-comparison';
import { InputError } from '../../lib/input-error';
import { mean, sum } from '../../lib/statistics';
import { fitOverheads } from '../../simulator/calibration/fit';
import {
  withOverheads,
  withTrueHomes,
  type Overheads,
} from '../../simulator/calibration/overheads';
import {
  observed,
  predicted,
  type ObservedRun,
  type TimedCall,
} from '../../simulator/calibration/predict';
import type { Scenario } from '../../workloads/scenario';
import { deployedName } from '../compare/homes';
import { PACKAGE } from '../replay/benchmark-actions';

/** The simulator's error on episodes that the fit did not see, as a share of the real time. */
export interface RemainingError {
  readonly scenario: string;
  readonly policy: string;
  readonly realMeanFctMs: number;
  readonly simulatedMeanFctMs: number;
  readonly error: number;
  readonly errorBefore: number;
  /** The rest are of added delay and of cold starts, after the fit. */
  readonly realMeanDelayMs: number;
  readonly simulatedMeanDelayMs: number;
  readonly delayError: number;
  readonly realColdStartRate: number;
  readonly simulatedColdStartRate: number;
}

type Figures = Record<'meanFctMs' | 'meanDelayMs' | 'coldStartRate', number>;

export interface Calibration {
  readonly overheads: Overheads;
  /** The scenario of the first comparison, with the fitted overheads. */
  readonly scenario: Scenario;
  readonly fittedEpisodes: number;
  readonly checkedEpisodes: number;
  readonly policies: readonly RemainingError[];
}

/**
 * Fits the simulator's overheads to real runs. Without `checks`, it keeps every second episode out
 * of the fit, to check on.
 */
export async function calibrate(
  comparisons: readonly RealRuns[],
  checks?: readonly RealRuns[],
): Promise<Calibration> {
  refuseUnfit([...comparisons, ...(checks ?? [])], checks ? 1 : 2);
  const fitted = comparisons.map((real) =>
    filterEpisodes(real, (episode) => !!checks || episode % 2 === 0),
  );
  const checked =
    checks?.map((real) => filterEpisodes(real, () => true)) ??
    comparisons.map((real) => filterEpisodes(real, (episode) => episode % 2 === 1));

  const runs = (await Promise.all(fitted.map(observedRunsOf))).flat();
  const overheads = await fitOverheads(runs, (run, trial) => predicted(run, PACKAGE, trial));
  const policies: RemainingError[] = [];
  for (const real of checked) policies.push(...(await remainingErrors(real, overheads)));
  return {
    overheads,
    scenario: withTrueHomes(withOverheads(comparisons[0]!.scenario, overheads), PACKAGE),
    fittedEpisodes: countEpisodes(fitted),
    checkedEpisodes: countEpisodes(checked),
    policies,
  };
}

function refuseUnfit(comparisons: readonly RealRuns[], leastEpisodes: 1 | 2): void {
  const first = comparisons[0]!.scenario;
  for (const real of comparisons) {
    const { name, invokers } = real.scenario;
    if (!isDeepStrictEqual(machinesOf(invokers), machinesOf(first.invokers))) {
      throw new InputError(`"${name}" has other invokers than "${first.name}"; calibrate it apart`);
    }
    const episodes = pairedEpisodes(real);
    if (episodes === 0) throw new InputError(`no episode of "${name}" was run by every policy`);
    if (episodes < leastEpisodes) {
      throw new InputError(`"${name}" needs two episodes, as one is the check; or add --check`);
    }
  }
}

/** An invoker's memory changes no overhead, so it may differ between the comparisons. */
function machinesOf(invokers: Scenario['invokers']): object[] {
  return invokers.map((group) => ({ ...group, memoryMb: 0 }));
}

async function remainingErrors(real: RealRuns, overheads: Overheads): Promise<RemainingError[]> {
  const errors: RemainingError[] = [];
  for (const entrant of real.policies) {
    const runs = await observedRunsOf({ ...real, policies: [entrant] });
    const ofReal = figuresOf(runs.flatMap(observed));
    const before = await predictedFigures(runs);
    const after = await predictedFigures(runs, overheads);
    errors.push({
      scenario: real.scenario.name,
      policy: entrant.name,
      realMeanFctMs: ofReal.meanFctMs,
      simulatedMeanFctMs: after.meanFctMs,
      error: after.meanFctMs / ofReal.meanFctMs - 1,
      errorBefore: before.meanFctMs / ofReal.meanFctMs - 1,
      realMeanDelayMs: ofReal.meanDelayMs,
      simulatedMeanDelayMs: after.meanDelayMs,
      delayError: after.meanDelayMs / ofReal.meanDelayMs - 1,
      realColdStartRate: ofReal.coldStartRate,
      simulatedColdStartRate: after.coldStartRate,
    });
  }
  return errors;
}

async function predictedFigures(
  runs: readonly ObservedRun[],
  overheads?: Overheads,
): Promise<Figures> {
  const calls: TimedCall[][] = [];
  for (const run of runs) calls.push(await predicted(run, PACKAGE, overheads));
  return figuresOf(calls.flat());
}

function figuresOf(calls: readonly TimedCall[]): Figures {
  return {
    meanFctMs: meanFctMs(calls),
    meanDelayMs: mean(calls.map(({ delayMs }) => delayMs)),
    coldStartRate: mean(calls.map(({ cold }) => Number(cold))),
  };
}

/** Keeps the wanted episodes among those that every policy has run. */
function filterEpisodes(real: RealRuns, isWanted: (episode: number) => boolean): RealRuns {
  const paired = pairedEpisodes(real);
  return {
    ...real,
    runs: real.runs.filter(({ episode }) => episode < paired && isWanted(episode)),
  };
}

function countEpisodes(comparisons: readonly RealRuns[]): number {
  return sum(comparisons.map(({ runs }) => new Set(runs.map(({ episode }) => episode)).size));
}

async function observedRunsOf({ scenario, policies, runs }: RealRuns): Promise<ObservedRun[]> {
  const all: ObservedRun[] = [];
  for (const entrant of policies) {
    const scheduler = await definitionOf(entrant);
    for (const run of runs) {
      if (run.policy === entrant.name) all.push({ scheduler, ...asDeployed(scenario, run) });
    }
  }
  return all;
}

/**
 * Gives the functions the names that their actions had, so that the simulated home invokers are the
 * real ones.
 */
function asDeployed(
  scenario: Scenario,
  { calls, warmUpCalls, homeSeed }: RealRuns['runs'][number],
): Omit<ObservedRun, 'scheduler'> {
  const functions = scenario.functions.map((spec) => ({
    ...spec,
    name: deployedName(spec.name, homeSeed),
  }));
  const rename = (call: RealCall): RealCall => ({
    ...call,
    functionName: deployedName(call.functionName, homeSeed),
  });
  return {
    scenario: { ...scenario, functions },
    calls: calls.map(rename),
    warmUpCalls: warmUpCalls?.map(rename),
  };
}

/** A file of runs is data, so it cannot name a module to run. */
async function definitionOf({
  name: keptName,
  model,
}: RealRuns['policies'][number]): Promise<SchedulerDefinition> {
  const ofOpenWhisk = openWhiskSchedulerNamed(keptName);
  if (ofOpenWhisk) return ofOpenWhisk;
  const { policy: name, keeper = STOCK } = splitKeeper(keptName);
  const isKnown = isBuiltIn(name) || modelPathOf(name) !== undefined;
  const policy = isKnown ? await resolvePolicy(presentNameOf(name, model?.sha256)) : undefined;
  if (policy && policy.model?.sha256 === model?.sha256) {
    return { ...policy, keeper: keeperNamed(keeper) };
  }
  throw new InputError(`${name} is not the policy that ran under that name`);
}
