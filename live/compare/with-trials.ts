import { once } from 'node:events';
import { takeLock } from '../../adapters/redis/lock';
import { withRedis } from '../../adapters/redis/with-redis';
import { InputError, messageOf } from '../../lib/input-error';
import type { Scenario } from '../../workloads/scenario';
import { composeTestbed } from './compose-testbed';
import { ownTestbed } from './own-testbed';
import type { TestbedChoice } from './testbed';
import { Trials } from './trials';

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
    const unlock = await takeLock(redis, keys.trialLock);
    if (!unlock) throw new InputError('another `compare` or `train --live` is using this testbed');
    try {
      await testbed.prepare();
      const trials = await Trials.open(testbed, { redis, keys }, scenario, console.error);
      return await untilInterrupted(work(trials)).finally(() => trials.close());
    } finally {
      await testbed.tidyUp().catch((error: unknown) => {
        console.error(`warning: not tidied up: ${messageOf(error)}`);
      });
      await unlock();
    }
  }, testbed.redis);
}

function untilInterrupted<Result>(work: Promise<Result>): Promise<Result> {
  const done = new AbortController();
  const interruptions = ['SIGINT', 'SIGTERM', 'SIGHUP'].map(async (name) => {
    await once(process, name, { signal: done.signal });
    throw new InputError('interrupted; go on with --resume');
  });
  return Promise.race([work, ...interruptions]).finally(() => done.abort());
}
