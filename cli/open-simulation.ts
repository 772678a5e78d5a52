import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Environment } from '../core/environment';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { openWorkloadSource } from '../workloads/workload-source';

export interface SimulationChoice {
  readonly scenario: string;
  readonly trace?: string;
  readonly exclude?: string;
  readonly seed: number;
}

/** `purpose` keeps the workloads of training apart from those of evaluation under one seed. */
export async function openSimulation(
  choice: SimulationChoice,
  purpose: 'training' | 'evaluation',
): Promise<{ scenario: Scenario; source: WorkloadSource; environment: Environment }> {
  const scenario = await loadScenario(choice.scenario);
  const source = await openWorkloadSource(scenario, choice.trace, choice.exclude);
  for (const notice of source.notices ?? []) console.error(`note: ${notice}`);
  const seed = purpose === 'training' ? -1 - choice.seed : choice.seed;
  const simulated = simulatedEnvironment(scenario, source, seed);
  const environment: Environment = {
    async runEpisode(policy, key) {
      // An episode never waits for I/O. Without this turn, no timer would run and ONNX Runtime's
      // buffers would not be freed until the last episode.
      await yieldToEventLoop();
      return simulated.runEpisode(policy, key);
    },
  };
  return { scenario, source, environment };
}
