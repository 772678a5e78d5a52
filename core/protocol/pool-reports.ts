import { z } from 'zod';
import { MAX_DURATION_MS } from '../../lib/units';
import { PREPARATION_REASONS } from './containers';
import { actionSchema, invokerIdSchema, PROTOCOL_VERSION } from './controller-messages';

/** What an invoker's plugin writes to the event stream; see docs/formats.md. */

/** An invoker reports at least this often. */
export const POOL_REPORT_INTERVAL_MS = 5000;
const MAX_CONTAINERS = 10_000;

const container = z.int().positive();
const ageMs = z.number().min(0).max(MAX_DURATION_MS);
export const LOSSES = ['evicted', 'expired', 'destroyed'] as const;
const lossSchema = z.enum(LOSSES);

const listedContainerSchema = z.object({
  container,
  action: actionSchema,
  sinceUseMs: ageMs,
  idleMs: ageMs,
  isReady: z.boolean(),
});

const changeSchema = z.discriminatedUnion('is', [
  /** A call has started cold, in a new container or in one that was not yet ready. */
  z.object({ is: z.literal('started'), container, action: actionSchema, callId: z.string() }),
  z.object({
    is: z.literal('preparing'),
    container,
    action: actionSchema,
    reason: z.enum(PREPARATION_REASONS),
  }),
  z.object({ is: z.literal('ready'), container }),
  z.object({
    is: z.literal('gone'),
    container,
    loss: lossSchema,
    /** The name of the action that needed its room. */
    evictedFor: z.string().max(1024).optional(),
    /** It was prepared, and got no call. */
    unused: z.boolean().optional(),
  }),
  /** No container has come or gone, though `poolMb` may have changed. */
  z.object({
    is: z.literal('alive'),
    /** The commands that were dropped since the last such report, by reason. */
    refusals: z.record(z.string().max(32), z.int().nonnegative()).optional(),
  }),
  z.object({
    is: z.literal('listed'),
    containers: z.array(listedContainerSchema).max(MAX_CONTAINERS),
    /** The name of the keeper that it follows, or null under OpenWhisk's own rules. */
    keeper: z.string().max(256).nullable(),
    /** WhiskRank's. */
    version: z.string().max(64).optional(),
  }),
]);

/** There is one for each container that comes or goes. Warm calls need no report. */
export const poolReportSchema = z.object({
  v: z.literal(PROTOCOL_VERSION),
  type: z.literal('pool'),
  invoker: invokerIdSchema,
  /** When the invoker started. Its containers' numbers and `seq` begin anew with each. */
  epoch: z.int().nonnegative(),
  seq: z.int().positive(),
  /** Its memory, less that of the stem cells which OpenWhisk itself keeps. */
  poolMb: z.int().nonnegative(),
  change: changeSchema,
});

export type PoolReport = z.infer<typeof poolReportSchema>;
export type PoolChange = PoolReport['change'];
export type ChangeOf<Is extends PoolChange['is']> = Extract<PoolChange, { is: Is }>;
/** Why a pool gave up a container. */
export type Loss = z.infer<typeof lossSchema>;
