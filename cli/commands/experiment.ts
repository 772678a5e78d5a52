import { Command } from 'commander';
import { InputError } from '../../lib/input-error';
import { emptyTally, parseTally } from '../../core/protocol/experiment';
import { jsonOption } from '../options';

export function experimentCommand(): Command {
  return new Command('experiment')
    .description('compare stock placement and the policy in the latest live experiment')
    .addOption(jsonOption())
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(runExperiment);
}

async function runExperiment(options: { json?: boolean }): Promise<void> {
  const { withRedis } = await import('../../adapters/redis/with-redis.js');
  const { redisTimeMs } = await import('../../adapters/redis/clock.js');
  const { readRollout } = await import('../../adapters/redis/rollout.js');
  const { formatExperiment, judgeExperiment } = await import('../../evaluation/experiment.js');

  const [hash, rollout, nowMs] = await withRedis((redis, keys) =>
    Promise.all([redis.hgetall(keys.experiment), readRollout(redis, keys), redisTimeMs(redis)]),
  );
  const running =
    typeof rollout === 'object' && rollout.mode === 'experiment' && rollout.experiment;
  // Until its first call has ended, the hash still holds the experiment before it.
  const isUntallied = running && !(Number(hash.sinceMs) >= running.sinceMs);
  const tally = isUntallied ? emptyTally(running.sinceMs, running.windowMs) : parseTally(hash);
  if (!tally) {
    throw new InputError(
      'no experiment has been tallied; `whiskrank rollout experiment` starts one',
    );
  }
  const result = judgeExperiment(tally, nowMs);
  console.log(options.json ? JSON.stringify(result) : formatExperiment(result));
}
