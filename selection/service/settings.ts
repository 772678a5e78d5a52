import { z } from 'zod';
import { readEnvironment } from '../../adapters/process/environment';
import { logLevelSchema } from '../../adapters/process/logger';
import { openWhiskTlsVariables } from '../../adapters/openwhisk/request';
import { redisVariables } from '../../adapters/redis/redis';
import { serverUrl } from '../../adapters/network/server-url';
import { DEFAULT_SELECTOR } from '../core/selectors/registry';

/** docs/variables.md describes each. */
const settingsSchema = z.object({
  ...redisVariables,
  ...openWhiskTlsVariables,
  WHISKRANK_OPENWHISK_URL: serverUrl(
    "the controller's URL, such as http://127.0.0.1:3233",
    "each caller's request",
  ),
  WHISKRANK_SELECTOR: z.string().trim().default(DEFAULT_SELECTOR),
  WHISKRANK_SELECTOR_RATE: z.coerce.number().int().min(1).default(200),
  WHISKRANK_SELECTOR_HOST: z.string().default('127.0.0.1'),
  WHISKRANK_SELECTOR_PORT: z.coerce.number().int().min(0).max(65_535).default(9465),
  WHISKRANK_LOG_LEVEL: logLevelSchema,
});

export type SelectorSettings = z.output<typeof settingsSchema>;

export function readSelectorSettings(environment: NodeJS.ProcessEnv): SelectorSettings {
  return readEnvironment(settingsSchema, environment);
}
