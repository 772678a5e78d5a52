import { z } from 'zod';
import { BYTES_PER_MB } from '../../lib/units';
import { PROTOCOL_VERSION } from './controller-messages';

export const MAX_SWAPPED_MODEL_MB = 4;
export const ORDER_REVISION = 2;

/** A run on a testbed. The agent publishes its trajectory records for as long as it lasts. */
const trialSchema = z.object({
  exploration: z.number().min(0).max(1),
  guarded: z.boolean(),
  /** The keeper's name. Without it, the agent's own stays. */
  containers: z.string().max(256).optional(),
});

/** The field `order` of the swap's hash. Its field `id` is all that agents poll. */
export const swapOrderSchema = z.object({
  v: z.literal(PROTOCOL_VERSION),
  /** Orders that lack it are from before `whiskrank-hold` was the default policy. */
  revision: z.int().optional(),
  /** The `WHISKRANK_POLICY` of the agents that it is for. */
  replaces: z.string(),
  name: z.string().max(4096),
  /**
   * Null for a heuristic, or for the agent's own policy. An agent opens no file and runs no code on
   * Redis's word.
   */
  network: z
    .object({
      onnxBase64: z.string().max(Math.ceil((MAX_SWAPPED_MODEL_MB * BYTES_PER_MB) / 3) * 4),
      holds: z.boolean(),
    })
    .nullable(),
  trial: trialSchema.optional(),
});

export type SwapOrder = z.infer<typeof swapOrderSchema>;
export type Trial = z.infer<typeof trialSchema>;

export function orderFor(
  replaces: string,
  name: string,
  network: SwapOrder['network'] = null,
): SwapOrder {
  return { v: PROTOCOL_VERSION, revision: ORDER_REVISION, replaces, name, network };
}
