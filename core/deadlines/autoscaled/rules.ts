import type { Random } from '../../../lib/random';
import { Greedy } from '../../policies/greedy';
import { LeastConnections } from '../../policies/least-connections';
import type { Policy } from '../../policies/policy';
import { defineRule, type Rule } from '../../policies/rule';
import { UniformRandom } from '../../policies/uniform-random';
import { Reads } from '../../view/reads';
import { Autoscaler } from './autoscaler';
import { HerofakeScheduler } from './herofake-scheduler';
import { herofakeRule, knativeRule } from './scaling-rules';
import { autoscaledSettingsSchema, type AutoscaledSettings } from './settings';

const AUTOSCALERS = { herofake: herofakeRule, knative: knativeRule } as const;
const SCHEDULERS = {
  herofake: (_, settings) => new HerofakeScheduler(settings),
  knative: () => new LeastConnections(),
  random: (random) => new UniformRandom(random),
  'bin-packing': (random) => new Greedy(random),
} as const satisfies Record<string, (random: Random, settings: AutoscaledSettings) => Policy>;

type AutoscalerName = keyof typeof AUTOSCALERS;
type SchedulerName = keyof typeof SCHEDULERS;

/** Three pairs have short names, and every pair can be named as `AUTOSCALER+SCHEDULER`. */
export const autoscaled: readonly Rule[] = [
  pairOf('herofake', 'herofake', 'herofake'),
  pairOf('knative', 'knative', 'knative'),
  pairOf('knative', 'bin-packing', 'bin-packing'),
  ...(Object.keys(AUTOSCALERS) as AutoscalerName[]).flatMap((autoscaler) =>
    (Object.keys(SCHEDULERS) as SchedulerName[]).map((scheduler) => pairOf(autoscaler, scheduler)),
  ),
];

function pairOf(
  autoscalerName: AutoscalerName,
  schedulerName: SchedulerName,
  name = `${autoscalerName}+${schedulerName}`,
): Rule {
  return defineRule({
    name,
    aim: 'deadlines',
    settings: autoscaledSettingsSchema,
    create(random, settings) {
      const scheduler: Policy = SCHEDULERS[schedulerName](random, settings);
      const autoscaler = new Autoscaler(AUTOSCALERS[autoscalerName](settings));
      return {
        reads: Reads.Work,
        holds: scheduler.holds,
        releaseOrder: scheduler.releaseOrder,
        planner: autoscaler,
        observer: autoscaler,
        score: (request) => scheduler.score(request),
      };
    },
  });
}
