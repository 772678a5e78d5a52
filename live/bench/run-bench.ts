import { setFlagsFromString } from 'node:v8';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { createLogger } from '../../adapters/process/logger';
import { redisUrlSchema } from '../../adapters/redis/redis';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../core/protocol/redis-keys';
import { InputError, parseInput } from '../../lib/input-error';
import { withLocalStack } from './local-stack';
import { measureRoundTrip, type RoundTripResult } from './round-trip';

const MIN_FUNCTIONS = 10;

export interface BenchRequest {
  readonly invokers: number;
  readonly seconds: number;
  readonly policy: string;
  readonly redisUrl?: string;
  readonly prefix: string;
}

/**
 * Measures the agent at `redisUrl`. Without one, it starts a throw-away Redis, and an agent by
 * running Node with `agentArguments`.
 */
export async function runBench(
  request: BenchRequest,
  agentArguments: readonly string[],
): Promise<RoundTripResult> {
  // After the burst of a large cluster's listings, V8 would make every later command in the old
  // generation. This process would then pause for over 10 ms at a time, which would count as the agent's.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const { invokers } = request;
  const cluster = { invokers, functions: Math.max(MIN_FUNCTIONS, invokers) };
  const session = { ...cluster, keys: redisKeys(request.prefix) };
  const phaseMs = 1000 * request.seconds;
  if (request.redisUrl !== undefined) {
    const address = {
      WHISKRANK_REDIS_URL: parseInput(redisUrlSchema, request.redisUrl, '--redis-url', {
        secret: true,
      }),
      WHISKRANK_REDIS_CA_FILE: process.env.WHISKRANK_REDIS_CA_FILE || undefined,
    };
    return measureRoundTrip(
      { ...session, address, logger: createLogger('bench', 'warn') },
      phaseMs,
    );
  }
  if (request.prefix !== DEFAULT_REDIS_PREFIX) throw new InputError('--prefix needs --redis-url');
  // The agent would refuse a bad policy too, but this process would notice only after a timeout.
  await resolvePolicy(request.policy);
  const logger = createLogger('bench', 'error');
  return withLocalStack(agentArguments, request.policy, ({ address, broker }) =>
    measureRoundTrip({ ...session, address, broker, logger }, phaseMs),
  );
}
