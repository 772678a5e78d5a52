import type { Environment } from '../core/environment';
import { Random } from '../core/random';
import { drawRandomised } from '../workloads/randomised';
import type { Scenario } from '../workloads/scenario';
import type { TraceWindow } from '../workloads/window-pool';
import type { Workload, WorkloadSource } from '../workloads/workload';
import { Simulation } from './simulation';

export function simulatedEnvironment(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
): Environment {
  return environmentOf((index) => ({ scenario, workload: source.draw(seed, index) }), seed);
}

export function randomisedEnvironment(windows: readonly TraceWindow[], seed: number): Environment {
  return environmentOf(
    (index) => drawRandomised(windows, new Random(seed, 'randomised', index)),
    seed,
  );
}

function environmentOf(
  draw: (workloadIndex: number) => { scenario: Scenario; workload: Workload },
  seed: number,
): Environment {
  return {
    runEpisode(policy, key) {
      const { scenario, workload } = draw(key.workload);
      return new Simulation({
        cluster: scenario,
        workload,
        policy: policy.create(new Random(seed, 'policy', key.workload, key.attempt)),
        random: new Random(seed, 'cluster', key.workload),
      }).run();
    },
  };
}
