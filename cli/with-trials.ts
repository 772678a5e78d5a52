import { once } from 'node:events';
import { SwapOrders } from '../adapters/swap-orders';
import { InputError } from '../core/input-error';
import { composeTestbed } from '../testbed/live/compose-testbed';
import { ownTestbed } from '../testbed/live/own-testbed';
import { Trials } from '../testbed/live/trials';
import type { Scenario } from '../workloads/scenario';
import type { TestbedChoice } from './options';
import { withRedis } from './with-redis';

/** Touches no cluster but one that the user has named as a testbed, and tidies up after Ctrl-C too. */
export async function withTrials<Result>(
  { compose, resetCommand }: TestbedChoice,
  scenario: Scenario,
  work: (trials: Trials) => Promise<Result>,
): Promise<Result> {
  if (!compose && !resetCommand) {
    throw new InputError(
      'this resets a cluster, so name it as a testbed: --compose or --reset-command',
    );
  }
  if (scenario.tenants > 1) throw new InputError('a live run takes a scenario with one tenant');
  const testbed = await (resetCommand
    ? ownTestbed(resetCommand, process.env)
    : composeTestbed(scenario));
  return withRedis(async (redis, keys) => {
    const trials = await Trials.open(testbed, new SwapOrders(redis, keys), scenario, console.error);
    const done = new AbortController();
    const interruptions = ['SIGINT', 'SIGTERM'].map(async (name) => {
      await once(process, name, { signal: done.signal });
      throw new InputError('interrupted; go on with --resume');
    });
    try {
      return await Promise.race([work(trials), ...interruptions]);
    } finally {
      done.abort();
      await trials.close();
    }
  }, testbed.redis);
}
