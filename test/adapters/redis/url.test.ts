import { parseSentinelUrl } from '../../../adapters/redis/sentinel-url';
import { describeRedisUrl, redisUrlSchema } from '../../../adapters/redis/url';
import vectors from '../../vectors/sentinel-urls.json';

// The plugin's SentinelUrlTest reads the same cases, so that both sides agree.
test.each(vectors.valid)('reads $url', ({ url, printed, ...parts }) => {
  expect(redisUrlSchema.parse(` ${url}\n`)).toBe(url);
  expect(describeRedisUrl(url)).toBe(printed);
  const { usesTls, database, redisLogin, sentinelLogin } = parseSentinelUrl(url);
  expect({ usesTls, database, redisLogin, sentinelLogin }).toEqual(parts);
});

test.each(vectors.invalid)('refuses %s with one message that does not quote it', (url) => {
  const messages = redisUrlSchema.safeParse(url).error?.issues.map(({ message }) => message);
  expect(messages).toEqual([expect.stringContaining('+sentinel://')]);
  expect(messages!.join()).not.toContain('secret');
});
