import { InputError, parseInput } from '../../../lib/input-error';
import type { Random } from '../../../lib/random';
import { Greedy } from '../../policies/greedy';
import { LeastConnections } from '../../policies/least-connections';
import { Reads, type Policy, type PolicyDefinition } from '../../policies/policy';
import { UniformRandom } from '../../policies/uniform-random';
import { Autoscaler } from './autoscaler';
import { HerofakeScheduler } from './herofake-scheduler';
import { herofakeRule, knativeRule } from './scaling-rules';
import { autoscaledSettingsSchema, type AutoscaledSettings } from './settings';

const RULES = new Map([
  ['herofake', herofakeRule],
  ['knative', knativeRule],
]);
const SCHEDULERS = new Map<string, (settings: AutoscaledSettings, random: Random) => Policy>([
  ['herofake', (settings) => new HerofakeScheduler(settings)],
  ['knative', () => new LeastConnections()],
  ['random', (_, random) => new UniformRandom(random)],
  ['bin-packing', (_, random) => new Greedy(random)],
]);
const SHORT_NAMES = new Map([
  ['herofake', 'herofake+herofake'],
  ['knative', 'knative+knative'],
  ['bin-packing', 'knative+bin-packing'],
]);

export const AUTOSCALED_NAMES = [...SHORT_NAMES.keys()];

/**
 * `AUTOSCALER+SCHEDULER` or a short name, then any settings as `:NAME=VALUE`. Undefined for the
 * name of another kind of policy.
 */
export function autoscaledNamed(name: string): PolicyDefinition | undefined {
  const [kind = '', ...pairs] = name.split(':');
  const [autoscaler = '', ...rest] = (SHORT_NAMES.get(kind) ?? kind).split('+');
  const ruleOf = RULES.get(autoscaler);
  if (!ruleOf) return undefined;
  const schedulerOf = SCHEDULERS.get(rest.join('+'));
  if (!schedulerOf) {
    throw new InputError(`${name}: after "+" comes one of ${[...SCHEDULERS.keys()].join(', ')}`);
  }
  const given = pairs.map((pair) => /^([^=]+)=(\S+)$/.exec(pair)?.slice(1));
  if (given.includes(undefined)) throw new InputError(`${name}: write a setting as :NAME=VALUE`);
  const settings = parseInput(autoscaledSettingsSchema, Object.fromEntries(given as []), name);
  return {
    name,
    create(random) {
      const scheduler = schedulerOf(settings, random);
      return {
        reads: Reads.Work,
        holds: scheduler.holds,
        releasesByDeadline: scheduler.releasesByDeadline,
        planner: new Autoscaler(ruleOf(settings)),
        score: (request) => scheduler.score(request),
      };
    },
  };
}
