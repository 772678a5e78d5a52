import { withProgress } from '../adapters/process/progress';
import type { Environment } from '../core/episodes/environment';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { comparePolicies, type ComparisonPlan, type EpisodeResult } from './comparison';
import { checkReplay } from './replay-check';
import type { Report } from './report/page';

/** Compares the policies in the simulator, and shows its progress on stderr. */
export async function compareSimulated(
  opened: { scenario: Scenario; source: WorkloadSource; environment: Environment },
  plan: ComparisonPlan & { readonly seed: number },
  onEpisode?: (result: EpisodeResult) => void,
): Promise<Pick<Report, 'run' | 'comparison'>> {
  const { scenario, source, environment } = opened;
  const { policies, episodes, seed } = plan;
  const progress = { label: 'simulating', steps: episodes * policies.length, logged: false };
  const comparison = await withProgress(progress, (step) =>
    comparePolicies(environment, plan, (result) => {
      onEpisode?.(result);
      step();
    }),
  );
  const replay = await checkReplay(environment, source, { episodes, seed });
  const { description: arrivals, synthetic } = source;
  return {
    run: { simulated: true, scenario: scenario.name, arrivals, synthetic, episodes, seed },
    comparison: { ...comparison, replay },
  };
}
