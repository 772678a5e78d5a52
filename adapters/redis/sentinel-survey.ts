import { messageOf } from '../../lib/input-error';
import { tlsOptions, type RedisAddress } from './redis';
import { SentinelClient } from './sentinel-client';
import { formatEndpoint, isSentinelUrl, parseSentinelUrl } from './sentinel-url';

export interface SentinelState {
  readonly address: string;
  /** Why it named no primary, without any password. */
  readonly failure?: string;
}

/** Asks each sentinel of the URL once. The URL of a single server has none. */
export async function surveySentinels(redisAddress: RedisAddress): Promise<SentinelState[]> {
  if (!isSentinelUrl(redisAddress.WHISKRANK_REDIS_URL)) return [];
  const url = parseSentinelUrl(redisAddress.WHISKRANK_REDIS_URL);
  const tls = url.usesTls ? { ...tlsOptions(redisAddress).tls } : undefined;
  return Promise.all(
    url.sentinels.map(async (endpoint) => {
      const client = new SentinelClient(endpoint, url, tls);
      const failure = await client.ask().then(() => undefined, messageOf);
      client.close();
      return { address: formatEndpoint(endpoint), failure };
    }),
  );
}
