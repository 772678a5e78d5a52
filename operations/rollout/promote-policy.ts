import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { withRedis } from '../../adapters/redis/with-redis';
import type { SwapOrder } from '../../core/protocol/swap';
import { networkUseOf } from '../../core/registry/policies';
import type { Entrant } from '../../evaluation/comparison';
import { objectionTo } from '../../evaluation/gate';
import { InputError } from '../../lib/input-error';
import {
  entrantOf,
  isSamePolicy,
  realContest,
  simulatedContest,
  type Contest,
} from './gate-contest';
import { swapOrderOf } from './swap-policy';

/** Either `scenario` or `runs` says what the two policies are compared on. */
export interface PromotionRequest {
  readonly scenario?: string;
  readonly trace?: string;
  readonly episodes: number;
  readonly seed: number;
  readonly against?: string;
  readonly runs?: string;
}

export interface Promotion extends Contest {
  readonly candidate: string;
  readonly incumbent: string;
  /** Why the candidate has not won; null if it has, and is now in service. */
  readonly objection: string | null;
  /** Only the incumbent held calls, though the candidate has an output for that. */
  readonly couldHoldToo: boolean;
}

/** Compares a policy with the one in service, and puts it in service if it wins. */
export async function promotePolicy(
  nameOrPath: string,
  request: PromotionRequest,
): Promise<Promotion> {
  const { scenario, runs } = request;
  if (!scenario && !runs) throw new InputError('say what to compare on: --scenario or --runs');
  const candidate = await resolvePolicy(nameOrPath);
  const inService = await withRedis(async (redis, keys) => {
    const orders = new SwapOrders(redis, keys);
    const agent = await orders.activeAgent();
    return { agent, order: await orders.inService(agent) };
  });
  const incumbent = entrantOf(inService.agent);
  if (isSamePolicy(candidate, incumbent)) {
    throw new InputError(`${candidate.name} is in service already`);
  }
  // The weights are read before the comparison, since a training run may replace the file during it.
  const order = await swapOrderOf(candidate, inService.agent);

  const contest = await (runs
    ? realContest(candidate, inService, runs)
    : simulatedContest(candidate, inService, { ...request, scenario: scenario! }));
  const objection =
    objectionTo(contest.comparison, contest.run.episodes, contest.extraFailures) ?? null;
  if (objection === null) await replaceIncumbent(incumbent, order);
  const couldHoldToo =
    !!candidate.canHold &&
    networkUseOf(incumbent.name).holds &&
    !networkUseOf(candidate.name).holds;
  return {
    ...contest,
    candidate: candidate.name,
    incumbent: incumbent.name,
    objection,
    couldHoldToo,
  };
}

function replaceIncumbent(incumbent: Entrant, order: SwapOrder): Promise<void> {
  return withRedis(async (redis, keys) => {
    const orders = new SwapOrders(redis, keys);
    const agent = await orders.activeAgent();
    if (isSamePolicy(entrantOf(agent), incumbent)) return orders.replace(agent, order);
    throw new InputError(`${agent.policy} has gone into service meanwhile; nothing was promoted`);
  });
}
