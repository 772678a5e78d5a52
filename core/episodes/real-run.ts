import { z } from 'zod';
import { FAILURES } from './call-result';

const durationMs = z.number().nonnegative();

const realCallSchema = z.object({
  callId: z.string(),
  functionName: z.string(),
  /** Since the end of the warm-up. */
  arrivedMs: durationMs,
  /** How many times its function's mean it was told to run for. */
  runFactor: z.number().nonnegative(),
  /** For a failed call it is `chargedFctMs`. */
  fctMs: z.number(),
  failure: z.enum(FAILURES).optional(),
  /** It was told to run for longer than its time limit. */
  isActionError: z.boolean().optional(),
  deadlineMs: durationMs.optional(),
  /** OpenWhisk's `waitTime`, which includes `heldMs`, and its `initTime`. Both are 0 if it never ran. */
  waitMs: z.number(),
  initMs: durationMs,
  cold: z.boolean(),
  invoker: z.int(),
  /** In the plugin, held or not. */
  heldMs: durationMs,
  fallback: z.string().nullable(),
  /** Null where the agent was not asked, as under OpenWhisk's own schedulers. */
  guessedCold: z.boolean().nullable(),
});

/** One workload under one policy, on real OpenWhisk. */
export const realRunSchema = z.object({
  /** Attempts before this one, in which the testbed broke. */
  failedAttempts: z.int().nonnegative(),
  /** They are not counted, but a calibration must replay them. */
  warmUpCalls: z.array(realCallSchema.extend({ arrivedMs: z.number().negative() })).optional(),
  calls: z.array(realCallSchema).min(1),
});

export type RealRun = z.infer<typeof realRunSchema>;
export type RealCall = RealRun['calls'][number];
