import { z } from 'zod';
import { readEnvironment } from '../adapters/process/environment';
import { kafkaVariables } from '../adapters/kafka/kafka';
import { logLevelSchema } from '../adapters/process/logger';
import { redisVariables } from '../adapters/redis/redis';
import { DEFAULT_KEEPER } from '../core/registry/keepers';
import { DEFAULT_GUARD_RATIO } from '../core/scheduling/guard';
import { DEFAULT_STANDING_MS, MAX_STANDING_MS } from '../core/scheduling/standing-answers';
import { allowedHostsSchema } from './http/allowed-hosts';

/** docs/variables.md describes each. */
const settingsSchema = z.object({
  ...redisVariables,
  ...kafkaVariables,
  WHISKRANK_POLICY: z.string().trim().optional(),
  WHISKRANK_CONTAINERS: z.string().trim().default(DEFAULT_KEEPER),
  WHISKRANK_GUARD_RATIO: z.coerce
    .number()
    .refine((ratio) => ratio === 0 || ratio > 1, 'expected a number above 1, or 0 for no guard')
    .default(DEFAULT_GUARD_RATIO),
  WHISKRANK_EXPLORATION: z.coerce.number().min(0).max(1).default(0),
  WHISKRANK_STANDING_MS: z.coerce
    .number()
    .int()
    .min(0)
    .max(MAX_STANDING_MS)
    .default(DEFAULT_STANDING_MS),
  WHISKRANK_PROFILES: z.string().optional(),
  WHISKRANK_TRAJECTORY_DIR: z.string().optional(),
  WHISKRANK_TRAJECTORY_MAX_MB: z.coerce.number().int().min(16).default(1024),
  WHISKRANK_HTTP_HOST: z.string().default('127.0.0.1'),
  WHISKRANK_HTTP_PORT: z.coerce.number().int().min(0).max(65_535).default(9464),
  WHISKRANK_HTTP_ALLOWED_HOSTS: allowedHostsSchema,
  WHISKRANK_LOG_LEVEL: logLevelSchema,
});

export type AgentSettings = z.output<typeof settingsSchema>;

export function readAgentSettings(environment: NodeJS.ProcessEnv): AgentSettings {
  return readEnvironment(settingsSchema, environment);
}
