import { z } from 'zod';
import { messageOf } from '../../lib/input-error';
import { formatEndpoint, isSentinelUrl, parseSentinelUrl } from './sentinel-url';

const serverUrlSchema = z
  .url({
    protocol: /^rediss?$/,
    error:
      'expected a URL such as redis://127.0.0.1:6379 or redis+sentinel://127.0.0.1:26379/mymaster',
    abort: true,
  })
  .refine((url) => /^\/?\d*$/.test(new URL(url).pathname), 'the database must be a number')
  .refine(isDecodable, 'write a "%" in the password as %25');

/** The URL of one server, or of the sentinels that know it. */
export const redisUrlSchema = z
  .string()
  .trim()
  .superRefine((url, context) => problemsOf(url).forEach((problem) => context.addIssue(problem)));

/** Says where a valid URL leads, without its logins. */
export function describeRedisUrl(url: string): string {
  if (!isSentinelUrl(url)) return new URL(url).host;
  const { sentinels, primaryName } = parseSentinelUrl(url);
  return `${sentinels.map(formatEndpoint).join(',')}/${primaryName}`;
}

function problemsOf(url: string): string[] {
  if (!isSentinelUrl(url)) {
    return serverUrlSchema.safeParse(url).error?.issues.map(({ message }) => message) ?? [];
  }
  try {
    parseSentinelUrl(url);
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

function isDecodable(url: string): boolean {
  try {
    return Boolean(decodeURIComponent(url));
  } catch {
    return false;
  }
}
