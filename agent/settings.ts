import { z } from 'zod';
import { readEnvironment } from '../adapters/environment';
import { logLevelSchema } from '../adapters/logger';
import { redisVariables } from '../adapters/redis';
import { DEFAULT_GUARD_RATIO } from '../core/guard';

const brokersSchema = z
  .string()
  .transform((list) => list.split(',').map((broker) => broker.trim()))
  .pipe(z.array(z.string().regex(/^[^\s/]+:\d+$/, 'expected host:port, separated by commas')));

/** docs/configuration.md describes each. */
const settingsSchema = z.object({
  ...redisVariables,
  WHISKRANK_POLICY: z.string().trim().optional(),
  WHISKRANK_GUARD_RATIO: z.coerce
    .number()
    .refine((ratio) => ratio === 0 || ratio > 1, 'expected a number above 1, or 0 for no guard')
    .default(DEFAULT_GUARD_RATIO),
  WHISKRANK_KAFKA_BROKERS: brokersSchema.optional(),
  WHISKRANK_KAFKA_TOPIC: z.string().default('events'),
  WHISKRANK_TRAJECTORY_DIR: z.string().optional(),
  WHISKRANK_TRAJECTORY_MAX_MB: z.coerce.number().int().min(16).default(1024),
  WHISKRANK_HTTP_HOST: z.string().default('127.0.0.1'),
  WHISKRANK_HTTP_PORT: z.coerce.number().int().min(0).max(65_535).default(9464),
  WHISKRANK_LOG_LEVEL: logLevelSchema,
});

export type AgentSettings = z.output<typeof settingsSchema>;

export function readAgentSettings(environment: NodeJS.ProcessEnv): AgentSettings {
  return readEnvironment(settingsSchema, environment);
}
