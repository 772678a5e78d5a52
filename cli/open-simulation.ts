import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Environment } from '../core/environment';
import { randomisedEnvironment, simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { RANDOMISED_SHAPE } from '../workloads/randomised';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { openWindows, openWorkloadSource, type Windows } from '../workloads/workload-source';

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
  return { scenario, source, environment: yielding(simulatedEnvironment(scenario, source, seed)) };
}

/** A new cluster and new functions for every workload. */
export async function openRandomised(
  trace: string | undefined,
  seed: number,
): Promise<{ source: Windows; environment: Environment }> {
  const source = await openWindows(RANDOMISED_SHAPE, trace);
  for (const notice of source.notices) console.error(`note: ${notice}`);
  return { source, environment: yielding(randomisedEnvironment(source.windows, seed)) };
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
