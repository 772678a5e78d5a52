import { withProgress } from '../adapters/process/progress';
import type { SimulatedEnvironment } from '../core/episodes/environment';
import type { Scenario } from '../workloads/scenario';
import type { WorkloadSource } from '../workloads/workload';
import { comparePolicies, type ComparisonPlan, type EpisodeObserver } from './comparison';
import { workloadFactsOf, type Outcome } from './outcome';
import type { Provenance } from './provenance';
import { checkReplay } from './replay-check';

const CALLS_PER_PROGRESS = 4096;

interface SimulatedPlan extends ComparisonPlan {
  readonly seed: number;
  readonly overrides?: readonly string[];
  readonly provenance: Provenance;
}

/** Compares the policies in the simulator, and shows its progress on stderr. */
export async function compareSimulated(
  opened: { scenario: Scenario; source: WorkloadSource; environment: SimulatedEnvironment },
  plan: SimulatedPlan,
  ...observers: EpisodeObserver[]
): Promise<Outcome> {
  const { scenario, source, environment } = opened;
  const { policies, episodes, seed, overrides, provenance } = plan;
  const progress = { label: 'simulating', steps: episodes * policies.length, logged: false };
  const comparison = await withProgress(progress, (show) =>
    comparePolicies(environment, plan, progressObserver(scenario, show), ...observers),
  );
  const replay = await checkReplay(environment, source, { episodes, seed });
  const { description: arrivals, synthetic } = source;
  return {
    run: {
      simulated: true,
      ...workloadFactsOf(scenario, { arrivals, synthetic, episodes, seed }),
      overrides,
      published: scenario.evaluation?.published,
      ...provenance,
    },
    comparison: { ...comparison, replay },
  };
}

/** An episode can take minutes, so the bar also follows the simulated clock within it. */
function progressObserver(
  { traffic }: Scenario,
  show: (episodesDone: number) => void,
): EpisodeObserver {
  const episodeMs = traffic.windowMinutes * traffic.msPerMinute;
  let episodesDone = 0;
  return () => {
    let calls = 0;
    return {
      add({ arrivedMs }) {
        if (++calls % CALLS_PER_PROGRESS > 0) return;
        show(Number((episodesDone + Math.min(0.99, arrivedMs / episodeMs)).toFixed(2)));
      },
      end: () => show(++episodesDone),
    };
  };
}
