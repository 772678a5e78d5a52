import { z } from 'zod';
import { MAX_DURATION_MS } from '../../lib/units';
import { wishesSchema } from './wishes';

/** The messages between a controller's plugin and the agent; see docs/formats.md. */
export const PROTOCOL_VERSION = 1;
export const MAX_INVOKER_ID = 99_999;

export const invokerIdSchema = z.int().min(0).max(MAX_INVOKER_ID);
const callIdSchema = z.string().min(1).max(256);
const millisecondsSchema = z.number().min(0).max(MAX_DURATION_MS);

export const actionSchema = z.object({
  /** `owner/[package/]action`, as OpenWhisk hashes it. */
  name: z.string().min(1).max(1024),
  /** Changes with every update of the action, which invalidates its containers. */
  revision: z.string().max(256),
  /** The caller's namespace. Containers are not shared between callers. */
  caller: z.string().min(1).max(256),
  memoryMb: z.int().positive(),
  timeoutMs: z.int().positive(),
  maxConcurrent: z.int().positive(),
  blackbox: z.boolean(),
  /** Its runtime, as in `nodejs:20`. A stem cell serves only its own. */
  kind: z.string().max(256).optional(),
  wishes: wishesSchema.optional(),
});

export const drainPhaseSchema = z.enum(['leaving', 'drained', 'returning']);

export const invokerSchema = z.object({
  id: invokerIdSchema,
  status: z.enum(['up', 'unhealthy', 'unresponsive', 'down']),
  memoryMb: z.int().nonnegative(),
  /** Membership of the pool for ordinary actions, and of the pool for blackbox actions. */
  managed: z.boolean(),
  blackbox: z.boolean(),
  /** OpenWhisk's own, which hard rules are checked against. */
  tags: z.array(z.string()).optional(),
  /** Its pings have stopped, though not yet for as long as OpenWhisk needs to call it down. */
  silent: z.boolean().optional(),
  /** The operator is taking it out of service, or bringing it back. */
  drain: drainPhaseSchema.optional(),
});

/** The window of a live experiment in which a call arrived. */
const experimentWindowSchema = z.object({
  sinceMs: z.int().nonnegative(),
  windowMs: z.int().positive(),
  window: z.int().nonnegative(),
});

/** The ids by which the calls of one sequence, or of one driver, are known to belong together. */
const lineageSchema = z.object({
  cause: callIdSchema.optional(),
  transaction: callIdSchema,
  parent: callIdSchema.optional(),
});

const envelope = z.object({
  v: z.literal(PROTOCOL_VERSION),
  controller: z.string().min(1).max(256),
  epoch: z.int().nonnegative(),
  seq: z.int().positive(),
});

/** For how long the event was queued in the plugin, which may keep it back to send it with others. */
const lateMsSchema = millisecondsSchema.optional();

export const controllerMessageSchema = z.discriminatedUnion('type', [
  envelope.extend({
    type: z.literal('arrived'),
    callId: callIdSchema,
    action: actionSchema,
    lineage: lineageSchema.optional(),
    answerWithinMs: millisecondsSchema,
    /** The longest that the plugin would hold the call. */
    holdWithinMs: millisecondsSchema.default(0),
    /** The plugin places the call itself, and wants no answer. */
    shadow: z.boolean().optional(),
  }),
  envelope.extend({
    type: z.literal('placed'),
    callId: callIdSchema,
    action: actionSchema,
    invoker: invokerIdSchema,
    /** Why OpenWhisk's own algorithm placed the call, or null if the agent did. */
    fallback: z.string().max(64).nullable(),
    waitedMs: millisecondsSchema,
    lineage: lineageSchema.optional(),
    experiment: experimentWindowSchema.optional(),
    /** It followed a standing answer, and so had no `arrived`. */
    standing: z.boolean().optional(),
    lateMs: lateMsSchema,
  }),
  envelope.extend({
    type: z.literal('completed'),
    callId: callIdSchema,
    invoker: invokerIdSchema,
    outcome: z.enum(['ok', 'system-error', 'forced']),
    lateMs: lateMsSchema,
  }),
  envelope.extend({ type: z.literal('invokers'), invokers: z.array(invokerSchema) }),
  /** Only the entries that differ from the controller's last list. */
  envelope.extend({ type: z.literal('invoker-changes'), invokers: z.array(invokerSchema) }),
  envelope.extend({
    type: z.literal('snapshot'),
    invokers: z.array(invokerSchema),
    inFlight: z.array(
      z.object({
        callId: callIdSchema,
        action: actionSchema,
        invoker: invokerIdSchema,
        ageMs: millisecondsSchema,
      }),
    ),
  }),
]);

export type Action = z.infer<typeof actionSchema>;
export type Lineage = z.infer<typeof lineageSchema>;
export type InvokerInfo = z.infer<typeof invokerSchema>;
export type DrainPhase = z.infer<typeof drainPhaseSchema>;
export type ExperimentWindow = z.infer<typeof experimentWindowSchema>;
export type ControllerMessage = z.infer<typeof controllerMessageSchema>;

export type AgentMessage = { v: typeof PROTOCOL_VERSION } & (
  | {
      type: 'answer';
      callId: string;
      ranked: readonly number[];
      hold?: true;
      guard?: true;
      standsMs?: number;
    }
  | { type: 'heartbeat' }
  /** The plugin adds a call's identity to the command, and passes it on through Kafka. */
  | {
      type: 'prepare';
      invoker: number;
      action: Pick<Action, 'name' | 'revision' | 'caller'>;
      command: string;
    }
  | { type: 'takeover' }
  | { type: 'snapshot-request' }
);
