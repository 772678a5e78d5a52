import { yielding } from '../adapters/process/yielding';
import type { SimulatedEnvironment } from '../core/episodes/environment';
import { DEFAULT_HARDWARE } from '../core/protocol/machine-facts';
import { InputError } from '../lib/input-error';
import { Random } from '../lib/random';
import { environmentOf, simulatedEnvironment } from '../simulator/simulated-environment';
import { withContext } from '../simulator/traffic/context';
import { loadScenario } from '../workloads/load-scenario';
import { drawWithObjectives } from '../workloads/randomised-objectives';
import type { Scenario } from '../workloads/scenario';
import { drawVaried, TRAINING_MIX } from '../workloads/varied/draw';
import { openTraces } from '../workloads/varied/traces';
import type { WorkloadSource } from '../workloads/workload';
import { openWorkloadSource } from '../workloads/workload-source';
import type { Objective } from './objective';
import { trainingSeedOf } from './runner/seeds';

export interface TrainingChoice {
  /** Without a scenario, each workload has a new random cluster and new functions. */
  readonly scenario?: string;
  readonly trace?: string;
  /** Random clusters draw from these too. */
  readonly otherTraces?: readonly string[];
  readonly seed: number;
  /** With an objective, random clusters also have deadlines, hardware classes and power figures. */
  readonly objective?: Objective;
}

export interface OpenedTraining {
  readonly scenarioName: string;
  readonly source: Omit<WorkloadSource, 'draw'>;
  readonly environment: SimulatedEnvironment;
  /** Plays the same workloads, but counts only the calls that `evaluate` does. */
  readonly validationEnvironment: SimulatedEnvironment;
}

/** Builds the simulator to train in. Under any seed, its workloads differ from `evaluate`'s. */
export async function openTraining(choice: TrainingChoice): Promise<OpenedTraining> {
  const { trace, otherTraces = [], seed, objective } = choice;
  if (choice.scenario === undefined) {
    const source = await openTraces(trace === undefined ? [] : [trace, ...otherTraces], !objective);
    const draw = (index: number): ReturnType<typeof drawVaried> => {
      // `hunt` draws its scenarios under another label, so no choice of seeds makes the two meet.
      const random = new Random(seed, 'randomised', index);
      return objective
        ? drawWithObjectives(source.windows, random)
        : drawVaried(source, TRAINING_MIX, random);
    };
    const environment = yielding(environmentOf(draw, seed));
    return { scenarioName: 'randomised', source, environment, validationEnvironment: environment };
  }
  const scenario = await loadScenario(choice.scenario);
  const source = await openWorkloadSource(scenario, trace);
  if (scenario.workflow) throw new InputError('a workflow takes --preset darly');
  if (objective) refuseUnmeasurable(objective, scenario);
  return {
    scenarioName: scenario.name,
    source,
    environment: trainingEnvironment(scenario, source, seed),
    validationEnvironment: yielding(simulatedEnvironment(scenario, source, trainingSeedOf(seed))),
  };
}

/**
 * Training needs the outcome of every decision, and the calls of a context or a warm-up report none.
 * So here they count as a part of the episode.
 */
export function trainingEnvironment(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
  rehearsals?: number,
): SimulatedEnvironment {
  const counted: WorkloadSource = {
    ...source,
    draw(...key) {
      const workload = source.draw(...key);
      return { ...(workload.context ? withContext(workload).workload : workload), warmUpMs: 0 };
    },
    stream: source.stream && ((...key) => ({ ...source.stream!(...key), warmUpMs: 0 })),
  };
  return yielding(simulatedEnvironment(scenario, counted, trainingSeedOf(seed), rehearsals));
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
