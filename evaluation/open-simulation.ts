import { yielding } from '../adapters/process/yielding';
import type { SimulatedEnvironment } from '../core/episodes/environment';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { openScenario, type ScenarioChoice } from '../workloads/open-scenario';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';

export interface SimulationChoice extends ScenarioChoice {
  readonly seed: number;
}

/** Reads the scenario and any trace, and builds the simulator that runs their episodes. */
export async function openSimulation(
  choice: SimulationChoice,
): Promise<{ scenario: Scenario; source: WorkloadSource; environment: SimulatedEnvironment }> {
  const { scenario, source } = await openScenario(choice);
  const environment = yielding(simulatedEnvironment(scenario, source, choice.seed));
  return { scenario, source, environment };
}
