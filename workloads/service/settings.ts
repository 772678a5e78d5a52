import { z } from 'zod';
import { durationMs, longDurationMs } from '../durations';
import {
  commonShape,
  invokerGroupSchema,
  MAX_CONCURRENCY,
  MAX_FUNCTIONS,
  MAX_INVOKERS,
  MAX_VARIATION,
} from '../scenario';

/** Each is a share of the memory that one container for each function takes. */
export const MEMORY_SHARES = { tight: 1 / 3, medium: 2 / 3, roomy: 4 / 3 } as const;
export const MAX_CALLS_PER_MINUTE = 1_000_000;
const MINUTES_PER_WEEK = 10_080;
const DAY_MS = 86_400_000;
const MAX_MEMORY_SHARE = 100;
const MEMORY_HINT = `expected tight, medium, roomy, or a share of one container for each function, up to ${MAX_MEMORY_SHARE}`;

const share = z.number().min(0).max(1);
const variation = z.number().min(0).max(MAX_VARIATION);

/** docs/service.md gives the meaning of each field and the source of its default. */
const settingsSchema = z
  .strictObject({
    minutes: z.int().min(1).max(MINUTES_PER_WEEK).default(120),
    functions: z.int().min(1).max(MAX_FUNCTIONS).default(800),
    /** Chooses the sample of functions and what is assumed of each. `--seed` changes neither. */
    seed: z.int().default(1),
    rateFactor: z.number().positive().max(1000).default(1),
    maxCallsPerMinute: z.int().min(1).max(MAX_CALLS_PER_MINUTE).default(40),
    maxRunningCalls: z.number().min(0.01).default(4),
    timers: z.enum(['own', 'zero', 'random']).default('own'),

    maxRunMs: durationMs.min(1).default(20_000),
    runVariation: variation.default(0.5),
    maxFunctionMb: z.int().min(128).default(1024),
    podMemoryShare: share.positive().default(0.125),
    computeShare: share.default(0.5),
    waitingThreads: share.default(0),
    createMs: durationMs.default(475),
    initMs: durationMs.min(1).default(265),
    createSpread: variation.default(0.2),
    initSpread: variation.default(1),
    timeoutMs: durationMs.min(1).default(60_000),
    crashShare: share.default(0.0001),
    meanUpdateEveryMs: longDurationMs.min(1000).nullable().default(DAY_MS),
    sharedShare: share.default(0.02),
    callers: z.int().min(1).max(1000).default(3),
    concurrency: z.int().min(1).max(MAX_CONCURRENCY).default(1),

    memory: z
      .union(
        [
          z.enum(['tight', 'medium', 'roomy']),
          z.number().positive().max(MAX_MEMORY_SHARE, MEMORY_HINT),
        ],
        MEMORY_HINT,
      )
      .default('medium'),
    cores: invokerGroupSchema.shape.cores.default(8),
    minInvokers: z.int().min(1).max(MAX_INVOKERS).default(8),
    cpuUtilisation: z.number().min(0.01).max(1).default(0.5),
    restarts: invokerGroupSchema.shape.restarts,
  })
  .prefault({});

/** A scenario whose functions, traffic and, unless it lists them, invokers come from a trace. */
export const serviceScenarioSchema = z.strictObject({
  ...commonShape,
  service: settingsSchema,
  invokers: z.array(invokerGroupSchema).min(1).optional(),
});

export type ServiceSettings = z.output<typeof settingsSchema>;
export type ServiceScenario = z.output<typeof serviceScenarioSchema>;
