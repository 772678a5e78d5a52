import { yielding } from '../adapters/process/yielding';
import type { SimulatedEnvironment } from '../core/episodes/environment';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { openWorkloadSource } from '../workloads/workload-source';

export interface SimulationChoice {
  readonly scenario: string;
  readonly trace?: string;
  readonly exclude?: string;
  /** Each is a `PATH=VALUE` that changes a field of the scenario. */
  readonly overrides?: readonly string[];
  readonly seed: number;
}

/** Reads the scenario and any trace, and builds the simulator that runs their episodes. */
export async function openSimulation(
  choice: SimulationChoice,
): Promise<{ scenario: Scenario; source: WorkloadSource; environment: SimulatedEnvironment }> {
  const scenario = await loadScenario(choice.scenario, choice.overrides);
  const source = await openWorkloadSource(scenario, choice.trace, choice.exclude);
  const environment = yielding(simulatedEnvironment(scenario, source, choice.seed));
  return { scenario, source, environment };
}
