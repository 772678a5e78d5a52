import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Environment } from '../core/episodes/environment';
import { InputError } from '../lib/input-error';
import { DEFAULT_HARDWARE } from '../core/protocol/machine-facts';
import { randomisedEnvironment, simulatedEnvironment } from './simulated-environment';
import type { Objective } from '../training/objective';
import { loadScenario } from '../workloads/load-scenario';
import { drawRandomised, RANDOMISED_SHAPE } from '../workloads/randomised';
import { drawWithObjectives } from '../workloads/randomised-objectives';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { openWindows, openWorkloadSource } from '../workloads/workload-source';

export interface SimulationChoice {
  readonly scenario: string;
  readonly trace?: string;
  readonly exclude?: string;
  readonly seed: number;
}

export interface TrainingChoice {
  /** Without one, each workload has a new cluster and new functions. */
  readonly scenario?: string;
  readonly trace?: string;
  readonly seed: number;
  /** With one, those also have deadlines, classes of hardware and power figures. */
  readonly objective?: Objective;
}

export interface OpenedTraining {
  readonly scenarioName: string;
  readonly source: Omit<WorkloadSource, 'draw'>;
  readonly environment: Environment;
}

export async function openSimulation(
  choice: SimulationChoice,
): Promise<{ scenario: Scenario; source: WorkloadSource; environment: Environment }> {
  const scenario = await loadScenario(choice.scenario);
  const source = await openWorkloadSource(scenario, choice.trace, choice.exclude);
  const environment = yielding(simulatedEnvironment(scenario, source, choice.seed));
  return { scenario, source, environment };
}

/** Under any seed, its workloads are others than those of `openSimulation`. */
export async function openTraining(choice: TrainingChoice): Promise<OpenedTraining> {
  const { scenario, trace, seed, objective } = choice;
  if (scenario !== undefined) {
    const opened = await openSimulation({ scenario, trace, seed: -1 - seed });
    if (opened.scenario.workflow) throw new InputError('a workflow takes --preset darly');
    if (objective) refuseUnmeasurable(objective, opened.scenario);
    // Training needs the outcome of every decision, and a workload's context has none.
    const source: WorkloadSource = {
      ...opened.source,
      draw: (...key) => ({ ...opened.source.draw(...key), context: undefined }),
    };
    const environment = yielding(simulatedEnvironment(opened.scenario, source, -1 - seed));
    return { source, environment, scenarioName: opened.scenario.name };
  }
  const source = await openWindows(RANDOMISED_SHAPE, trace);
  const draw = objective ? drawWithObjectives : drawRandomised;
  const environment = yielding(randomisedEnvironment(source.windows, seed, draw));
  return { scenarioName: 'randomised', source, environment };
}

/** A weight on what the scenario lacks would quietly teach nothing. */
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

/**
 * An episode never waits for I/O. Without a turn of the event loop before each, no timer would run
 * and ONNX Runtime's buffers would not be freed until the last episode.
 */
export function yielding(environment: Environment): Environment {
  return {
    async runEpisode(policy, key) {
      await yieldToEventLoop();
      return environment.runEpisode(policy, key);
    },
  };
}
