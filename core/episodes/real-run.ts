import { z } from 'zod';

/** Among the policies of a real comparison: OpenWhisk's own balancer, with no plugin. */
export const STOCK = 'stock';

const durationMs = z.number().nonnegative();

/** One workload under one policy, on real OpenWhisk. */
export const realRunSchema = z.object({
  /** Attempts before this one that lost a call or broke off. */
  failedAttempts: z.int().nonnegative(),
  calls: z
    .array(
      z.object({
        callId: z.string(),
        functionName: z.string(),
        arrivedMs: durationMs,
        /** How many times its function's mean it was told to run for. */
        runFactor: z.number().nonnegative(),
        fctMs: z.number(),
        deadlineMs: durationMs.optional(),
        /** OpenWhisk's `waitTime`, which includes `heldMs`, and its `initTime`. */
        waitMs: z.number(),
        initMs: durationMs,
        cold: z.boolean(),
        invoker: z.int(),
        /** In the plugin, held or not. */
        heldMs: durationMs,
        fallback: z.string().nullable(),
        /** Null under the stock balancer. */
        guessedCold: z.boolean().nullable(),
      }),
    )
    .min(1),
});

export type RealRun = z.infer<typeof realRunSchema>;
export type RealCall = RealRun['calls'][number];
