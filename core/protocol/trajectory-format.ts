import { z } from 'zod';

/** One JSON record a line; see docs/formats.md. Times are on the agent's steady clock. */
export const TRAJECTORY_VERSION = 1;

const common = { v: z.literal(TRAJECTORY_VERSION), callId: z.string(), action: z.string() };
const durationMs = z.number().nonnegative();

const decisionSchema = z.object({
  ...common,
  type: z.literal('decision'),
  atMs: z.number(),
  controller: z.string(),
  /** True if the ranking was only recorded, and OpenWhisk placed the call. */
  shadow: z.boolean(),
  policy: z.string(),
  /** The model file's SHA-256. Null for a heuristic, as are `featureSet` and `features`. */
  model: z.string().nullable(),
  featureSet: z.string().nullable(),
  candidates: z.array(z.int()),
  /** Base64 of little-endian float32, a row for each candidate. */
  features: z.string().nullable(),
  scores: z.array(z.number()),
  ranked: z.array(z.int()),
  /** The share of such decisions that were drawn from the softmax of `scores`. */
  exploration: z.number().min(0).max(1).default(0),
  /** The chance that the first of `ranked` had of being first. */
  probability: z.number().positive().default(1),
});

const outcomeSchema = z.object({
  ...common,
  type: z.literal('outcome'),
  /** Where the call really went. */
  invoker: z.int(),
  fallback: z.string().nullable(),
  waitedMs: durationMs,
  placedAtMs: z.number(),
  completedAtMs: z.number(),
  outcome: z.enum(['ok', 'system-error', 'forced']),
  guessedCold: z.boolean(),
  /** Its invoker reported a cold start. After a wait for a prepared container, `initMs` is 0. */
  reportedCold: z.literal(true).optional(),
  /** From Kafka's `events` topic, if its record came. */
  timing: z
    .object({
      invoker: z.int(),
      waitMs: durationMs,
      initMs: durationMs,
      runMs: durationMs,
      statusCode: z.int(),
    })
    .nullable(),
});

export const trajectoryRecordSchema = z.discriminatedUnion('type', [decisionSchema, outcomeSchema]);

export type DecisionRecord = z.infer<typeof decisionSchema>;
export type OutcomeRecord = z.infer<typeof outcomeSchema>;
export type TrajectoryRecord = DecisionRecord | OutcomeRecord;
