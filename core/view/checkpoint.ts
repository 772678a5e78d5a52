import { z } from 'zod';
import { DEFAULT_IDLE_LIFETIME_MS } from '../openwhisk/container-pool';
import { actionSchema, invokerIdSchema, invokerSchema } from '../protocol/controller-messages';
import type { ClusterView } from './cluster-view';
import { knowledgeSchema, restoreKnowledge } from './knowledge';

export const CHECKPOINT_VERSION = 1;

/** What the event stream cannot give back once it has been trimmed. */
export const checkpointSchema = z.object({
  version: z.literal(CHECKPOINT_VERSION),
  /** The last entry of the stream that the view had applied. */
  streamId: z.string().regex(/^\d+-\d+$/),
  atMs: z.number(),
  positions: z.array(
    z.object({ controller: z.string(), epoch: z.int(), seq: z.int(), intact: z.boolean() }),
  ),
  lists: z.array(
    z.object({ controller: z.string(), epoch: z.int(), invokers: z.array(invokerSchema) }),
  ),
  invokers: z.array(
    z.object({
      id: invokerIdSchema,
      idleContainers: z.array(
        z.object({ action: actionSchema, lastUsedMs: z.number(), idleSinceMs: z.number() }),
      ),
      stemCellMb: z.number().nonnegative().default(0),
      expiriesMs: z.array(z.number()).default([]),
    }),
  ),
  lifetimeCeilingMs: z.number().positive().default(DEFAULT_IDLE_LIFETIME_MS),
  calls: z.array(
    z.object({
      callId: z.string(),
      controller: z.string(),
      action: actionSchema,
      invoker: invokerIdSchema,
      placedAtMs: z.number(),
      waitedMs: z.number(),
      fallback: z.string().nullable(),
      runsWarm: z.boolean(),
    }),
  ),
  knowledge: knowledgeSchema,
});

export type Checkpoint = z.infer<typeof checkpointSchema>;
type SavedIdle = Checkpoint['invokers'][number]['idleContainers'][number];

/** The same checkpoint on a clock that reads `byMs` more. */
export function shiftCheckpoint(checkpoint: Checkpoint, byMs: number): Checkpoint {
  return {
    ...checkpoint,
    atMs: shiftedMs(checkpoint.atMs, byMs),
    invokers: checkpoint.invokers.map((invoker) => ({
      ...invoker,
      idleContainers: invoker.idleContainers.map((container) => shiftIdle(container, byMs)),
    })),
    calls: checkpoint.calls.map((call) => ({
      ...call,
      placedAtMs: shiftedMs(call.placedAtMs, byMs),
    })),
  };
}

export function shiftIdle({ action, lastUsedMs, idleSinceMs }: SavedIdle, byMs: number): SavedIdle {
  return {
    action,
    lastUsedMs: shiftedMs(lastUsedMs, byMs),
    idleSinceMs: shiftedMs(idleSinceMs, byMs),
  };
}

export function shiftedMs(atMs: number, byMs: number): number {
  return Math.round(atMs + byMs);
}

/** Fills a view that has seen no event yet. */
export function restoreCheckpoint(view: ClusterView, checkpoint: Checkpoint): void {
  for (const position of checkpoint.positions) view.positions.restore(position);
  restoreKnowledge(view, checkpoint.knowledge);
  for (const list of checkpoint.lists) view.invokers.update(list, checkpoint.atMs);
  view.lifetimeCeiling.ms = checkpoint.lifetimeCeilingMs;
  for (const { id, stemCellMb, expiriesMs } of checkpoint.invokers) {
    const { pool } = view.invokers.get(id);
    pool.resize(pool.memoryMb, stemCellMb);
    pool.lifetime.expiriesMs = [...expiriesMs];
  }
  // Calls are restored before idle containers, which they would otherwise take.
  for (const saved of checkpoint.calls.toSorted((a, b) => a.placedAtMs - b.placedAtMs)) {
    const { controller, placedAtMs, fallback } = saved;
    if (saved.runsWarm)
      view.invokers.get(saved.invoker).pool.expectWarmCall(saved.action, placedAtMs);
    view.admit(controller, saved, placedAtMs).fallback = fallback;
  }
  for (const { id, idleContainers } of checkpoint.invokers) {
    view.invokers.get(id).pool.restoreIdle(idleContainers);
  }
}
