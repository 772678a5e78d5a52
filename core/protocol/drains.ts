import { z } from 'zod';
import {
  drainPhaseSchema,
  invokerIdSchema,
  invokerSchema,
  PROTOCOL_VERSION,
} from './controller-messages';

/** An order about one invoker. When `untilMs` comes, `leaving` is `drained` and `returning` is over. */
const drainSchema = z.object({
  id: invokerIdSchema,
  phase: drainPhaseSchema,
  /** Both are on Redis's clock. */
  sinceMs: z.int().nonnegative(),
  untilMs: z.int().nonnegative(),
});

/** The key that takes invokers out of service and back; see docs/formats.md. */
export const drainsSchema = z.object({
  v: z.literal(PROTOCOL_VERSION),
  invokers: z.array(drainSchema),
});

/** What a controller says of an invoker for which it follows an order. */
export const drainReportSchema = z.object({
  id: invokerIdSchema,
  phase: drainPhaseSchema,
  /** Null if it has never heard of the invoker. */
  status: invokerSchema.shape.status.nullable(),
  /** Whether it is up, and has not restarted so lately that Kafka would keep its calls from it. */
  isReady: z.boolean(),
  callsInFlight: z.int(),
  /** The calls that no other invoker could take: `managed`, `blackbox`, `large` or `tag:NAME`. */
  onlyFor: z.array(z.string()),
});

export type Drain = z.infer<typeof drainSchema>;
export type DrainReport = z.infer<typeof drainReportSchema>;

/** Undefined once the invoker has returned. */
export function phaseAt({ phase, untilMs }: Drain, nowMs: number): Drain['phase'] | undefined {
  if (nowMs < untilMs) return phase;
  return phase === 'returning' ? undefined : 'drained';
}
