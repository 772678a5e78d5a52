import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Environment } from '../core/environment';
import { randomisedEnvironment, simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { RANDOMISED_SHAPE } from '../workloads/randomised';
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
  const { scenario, trace, seed } = choice;
  if (scenario !== undefined) {
    const opened = await openSimulation({ scenario, trace, seed: -1 - seed });
    return { ...opened, scenarioName: opened.scenario.name };
  }
  const source = await openWindows(RANDOMISED_SHAPE, trace);
  const environment = yielding(randomisedEnvironment(source.windows, seed));
  return { scenarioName: 'randomised', source, environment };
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
