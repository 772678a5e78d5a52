import { InputError } from '../lib/input-error';
import { readScenario } from './load-scenario';
import type { Scenario } from './scenario';
import { openService } from './service/open-service';
import type { WorkloadSource } from './workload';
import { openWorkloadSource } from './workload-source';

export interface ScenarioChoice {
  /** A built-in name or a file. */
  readonly scenario: string;
  readonly trace?: string;
  readonly exclude?: string;
  /** Each is a `PATH=VALUE` that changes a field of the scenario. */
  readonly overrides?: readonly string[];
}

/** Reads a scenario of any kind and its trace. The result lists its invokers and its functions. */
export async function openScenario(
  choice: ScenarioChoice,
): Promise<{ scenario: Scenario; source: WorkloadSource }> {
  const scenario = await readScenario(choice.scenario, choice.overrides);
  if (!('service' in scenario)) {
    return { scenario, source: await openWorkloadSource(scenario, choice.trace, choice.exclude) };
  }
  if (choice.exclude !== undefined) {
    throw new InputError("--exclude does not go with service, which plays a trace's own functions");
  }
  return openService(scenario, choice.trace);
}
