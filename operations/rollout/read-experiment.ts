import { redisTimeMs } from '../../adapters/redis/clock';
import { readRollout } from '../../adapters/redis/rollout';
import { withRedis } from '../../adapters/redis/with-redis';
import { emptyTally, parseTally } from '../../core/protocol/experiment';
import { judgeExperiment, type ExperimentResult } from '../../core/experiment/judge';
import { InputError } from '../../lib/input-error';

/** The result so far of the latest live experiment. */
export async function readExperiment(): Promise<ExperimentResult> {
  const [hash, rollout, nowMs] = await withRedis((redis, keys) =>
    Promise.all([redis.hgetall(keys.experiment), readRollout(redis, keys), redisTimeMs(redis)]),
  );
  const running =
    typeof rollout === 'object' && rollout.mode === 'experiment' && rollout.experiment;
  // Until the first call of a new experiment has ended, Redis still holds the previous one's tally.
  const isUntallied = running && !(Number(hash.sinceMs) >= running.sinceMs);
  const tally = isUntallied ? emptyTally(running.sinceMs, running.windowMs) : parseTally(hash);
  if (!tally) {
    throw new InputError(
      'no experiment has been tallied; `whiskrank rollout experiment` starts one',
    );
  }
  return judgeExperiment(tally, nowMs);
}
