import { z } from 'zod';
import { MAX_DURATION_MS } from '../../lib/units';

/** HeROfake's classes: how many times its action's worst run time a call may take. */
export const QOS_FACTORS = { high: 2, medium: 3, low: 4 } as const;

/** What a user writes; the plugin reads them. See docs/deadlines.md. */
export const ANNOTATIONS = {
  deadlineMs: 'whiskrank-deadline-ms',
  qos: 'whiskrank-qos',
  requires: 'invoker-resources',
  isStrict: 'invoker-resources-strict-policy',
  prefers: 'whiskrank-prefer',
  dataZone: 'whiskrank-data-zone',
  prepare: 'whiskrank-prepare',
} as const;

/** What a call asks of its placement. */
export const wishesSchema = z.object({
  deadlineMs: z.number().positive().max(MAX_DURATION_MS).optional(),
  /** Of a QoS class. It counts only without `deadlineMs`. */
  deadlineFactor: z.number().positive().optional(),
  /** Tags that its invoker must have. The plugin enforces them. */
  requires: z.array(z.string()).optional(),
  prefers: z.array(z.string()).optional(),
  dataZone: z.string().optional(),
  /** Whether its containers may be started ahead of a call. Without it, the keeper decides. */
  prepare: z.boolean().optional(),
  /** The annotations and parameters that the plugin could not read. */
  ignored: z.array(z.string().max(64)).max(16).optional(),
});

export type Wishes = z.infer<typeof wishesSchema>;

export function isPermitted(requires: readonly string[], tags: readonly string[] = []): boolean {
  return requires.every((tag) => tags.includes(tag));
}

/** From the call's arrival. Infinite if it has none. */
export function deadlineMsOf(wishes: Wishes | undefined, worstRunMs: number): number {
  return wishes?.deadlineMs ?? (wishes?.deadlineFactor ?? Infinity) * worstRunMs;
}

/** Whether the call asks for anything that a call with no wishes might not get. */
export function bearOnPlacement(wishes: Wishes | undefined): boolean {
  if (!wishes) return false;
  const { deadlineMs, deadlineFactor, dataZone, requires, prefers } = wishes;
  return [deadlineMs, deadlineFactor, dataZone, requires?.[0], prefers?.[0]].some(
    (wish) => wish !== undefined,
  );
}
