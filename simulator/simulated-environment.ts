import type { Environment } from '../core/environment';
import { Random } from '../core/random';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { Simulation } from './simulation';

export function simulatedEnvironment(
  scenario: Scenario,
  source: WorkloadSource,
  seed: number,
): Environment {
  return {
    runEpisode: (policy, { workload, attempt }) =>
      new Simulation({
        cluster: scenario,
        workload: source.draw(seed, workload),
        policy: policy.create(new Random(seed, 'policy', workload, attempt)),
        random: new Random(seed, 'cluster', workload),
      }).run(),
  };
}
