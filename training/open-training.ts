import { yielding } from '../adapters/process/yielding';
import type { Environment } from '../core/episodes/environment';
import { DEFAULT_HARDWARE } from '../core/protocol/machine-facts';
import { InputError } from '../lib/input-error';
import { randomisedEnvironment, simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { drawRandomised, RANDOMISED_SHAPE } from '../workloads/randomised';
import { drawWithObjectives } from '../workloads/randomised-objectives';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { openWindows, openWorkloadSource } from '../workloads/workload-source';
import type { Objective } from './objective';
import { trainingSeedOf } from './runner/seeds';

export interface TrainingChoice {
  /** Without a scenario, each workload has a new random cluster and new functions. */
  readonly scenario?: string;
  readonly trace?: string;
  readonly seed: number;
  /** With an objective, random clusters also have deadlines, hardware classes and power figures. */
  readonly objective?: Objective;
}

export interface OpenedTraining {
  readonly scenarioName: string;
  readonly source: Omit<WorkloadSource, 'draw'>;
  readonly environment: Environment;
}

/** Builds the simulator to train in. Under any seed, its workloads differ from `evaluate`'s. */
export async function openTraining(choice: TrainingChoice): Promise<OpenedTraining> {
  const { trace, seed, objective } = choice;
  if (choice.scenario === undefined) {
    // Evaluation never draws random clusters, so these need no seed of their own.
    const source = await openWindows(RANDOMISED_SHAPE, trace);
    const draw = objective ? drawWithObjectives : drawRandomised;
    const environment = yielding(randomisedEnvironment(source.windows, seed, draw));
    return { scenarioName: 'randomised', source, environment };
  }
  const scenario = await loadScenario(choice.scenario);
  const withContext = await openWorkloadSource(scenario, trace);
  if (scenario.workflow) throw new InputError('a workflow takes --preset darly');
  if (objective) refuseUnmeasurable(objective, scenario);
  // Training needs the outcome of every decision, and the calls of a context report none.
  const source: WorkloadSource = {
    ...withContext,
    draw: (...key) => ({ ...withContext.draw(...key), context: undefined }),
  };
  const environment = yielding(simulatedEnvironment(scenario, source, trainingSeedOf(seed)));
  return { scenarioName: scenario.name, source, environment };
}

/** A weight on something that the scenario does not describe would silently teach nothing. */
function refuseUnmeasurable(objective: Objective, { name, functions, invokers }: Scenario): void {
  const hasEnergy = invokers.every(
    ({ machine: { busyWatts, hardware = DEFAULT_HARDWARE } = {} }) => {
      return (
        busyWatts !== undefined ||
        functions.every((spec) => spec.hardware?.[hardware]?.energyJoules !== undefined)
      );
    },
  );
  const lacks = {
    deadlines: !functions.some(({ deadlineMs, qos }) => deadlineMs ?? qos) && 'deadlineMs or qos',
    energy: !hasEnergy && 'busyWatts or energyJoules for some invokers',
    nodes: !invokers.some(({ machine }) => machine) && 'machine',
  };
  for (const [term, field] of Object.entries(lacks)) {
    if (field && objective[term as keyof typeof lacks] > 0) {
      throw new InputError(
        `--objective weighs ${term}, but the scenario "${name}" has no ${field}`,
      );
    }
  }
}
