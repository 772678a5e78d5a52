import { posix } from 'node:path';
import { z } from 'zod';
import { readEnvironment } from '../adapters/environment';
import { logLevelSchema } from '../adapters/logger';
import { redisVariables } from '../adapters/redis';
import { invokerIdSchema } from '../core/protocol/controller-messages';
import { parseCoreList } from './core-list';
import { MIN_INTERVAL_MS } from './sources/machine';

const coreListSchema = z
  .string()
  .transform(parseCoreList)
  .pipe(z.array(z.number(), 'expected a list of cores such as 0-3,8'));

const cgroupSchema = z
  .string()
  .refine((path) => !path.split('/').includes('..'), 'expected a path without ".."')
  .transform((path) => posix.resolve('/', path));

const variablesSchema = z
  .object({
    ...redisVariables,
    WHISKRANK_LOG_LEVEL: logLevelSchema,
    WHISKRANK_INVOKER_ID: z.coerce.number().pipe(invokerIdSchema).optional(),
    WHISKRANK_SAMPLE_INTERVAL_MS: z.coerce
      .number()
      .int()
      .min(MIN_INTERVAL_MS)
      .max(60_000)
      .default(1000),
    WHISKRANK_CGROUP: cgroupSchema.optional(),
    WHISKRANK_CGROUP_ROOT: z.string().default('/sys/fs/cgroup'),
    WHISKRANK_CGROUP_MEMORY_MB: z.coerce.number().int().positive().optional(),
    WHISKRANK_CORES: coreListSchema.optional(),
  })
  .refine((variables) => !variables.WHISKRANK_CGROUP_MEMORY_MB || variables.WHISKRANK_CGROUP, {
    path: ['WHISKRANK_CGROUP_MEMORY_MB'],
    error: 'needs WHISKRANK_CGROUP',
  });

/** Described in docs/collector.md. */
export type CollectorConfig = z.output<typeof variablesSchema>;

export function readCollectorConfig(environment: NodeJS.ProcessEnv): CollectorConfig {
  return readEnvironment(variablesSchema, environment);
}
