import { redisTimeMs } from '../../adapters/redis/clock';
import { readRollout } from '../../adapters/redis/rollout';
import { withRedis } from '../../adapters/redis/with-redis';
import { emptyReport, reportExperiment, type ExperimentReport } from '../../core/experiment/report';
import { InputError } from '../../lib/input-error';

/** The result so far of the latest live experiment. */
export async function readExperiment(): Promise<ExperimentReport> {
  const report = await withRedis(async (redis, keys) => {
    const [talliedSinceMs, rollout, nowMs] = await Promise.all([
      redis.hget(keys.experiment, 'sinceMs'),
      readRollout(redis, keys),
      redisTimeMs(redis),
    ]);
    const running =
      typeof rollout === 'object' && rollout.mode === 'experiment' && rollout.experiment;
    // Until the first call of a new experiment has ended, Redis still holds the previous one's tally.
    const isUntallied = running && !(Number(talliedSinceMs ?? NaN) >= running.sinceMs);
    if (isUntallied) return emptyReport(running, nowMs);
    return reportExperiment((fields) => redis.hmget(keys.experiment, ...fields), nowMs);
  });
  if (!report) {
    throw new InputError(
      'no experiment has been tallied; `whiskrank rollout experiment` starts one',
    );
  }
  return report;
}
