import { posix } from 'node:path';
import { z } from 'zod';
import { readEnvironment } from '../adapters/process/environment';
import { logLevelSchema } from '../adapters/process/logger';
import { redisVariables } from '../adapters/redis/redis';
import { invokerIdSchema } from '../core/protocol/controller-messages';
import { amountSchema, labelSchema, type MachineFacts } from '../core/protocol/machine-facts';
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

const amount = z.coerce.number().pipe(amountSchema).optional();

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
    WHISKRANK_PERF: z.enum(['auto', 'off']).default('auto'),
    WHISKRANK_HARDWARE: labelSchema.optional(),
    WHISKRANK_ZONE: labelSchema.optional(),
    WHISKRANK_NODE: labelSchema.optional(),
    WHISKRANK_PRICE: amount,
    WHISKRANK_IDLE_WATTS: amount,
    WHISKRANK_BUSY_WATTS: amount,
  })
  .refine((variables) => !variables.WHISKRANK_CGROUP_MEMORY_MB || variables.WHISKRANK_CGROUP, {
    path: ['WHISKRANK_CGROUP_MEMORY_MB'],
    error: 'needs WHISKRANK_CGROUP',
  })
  .refine((variables) => !(variables.WHISKRANK_BUSY_WATTS! < variables.WHISKRANK_IDLE_WATTS!), {
    path: ['WHISKRANK_BUSY_WATTS'],
    error: 'must not be below WHISKRANK_IDLE_WATTS',
  });

/** Described in docs/variables.md. */
export type CollectorConfig = z.output<typeof variablesSchema>;

export function readCollectorConfig(environment: NodeJS.ProcessEnv): CollectorConfig {
  return readEnvironment(variablesSchema, environment);
}

/** Undefined if the operator has declared nothing. */
export function machineFactsOf(config: CollectorConfig): MachineFacts | undefined {
  const facts = {
    hardware: config.WHISKRANK_HARDWARE,
    zone: config.WHISKRANK_ZONE,
    node: config.WHISKRANK_NODE,
    price: config.WHISKRANK_PRICE,
    idleWatts: config.WHISKRANK_IDLE_WATTS,
    busyWatts: config.WHISKRANK_BUSY_WATTS,
  };
  return Object.values(facts).some((fact) => fact !== undefined) ? facts : undefined;
}
