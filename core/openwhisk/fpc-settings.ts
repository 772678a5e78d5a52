import { z } from 'zod';

const HOUR_MS = 3_600_000;

function durationMs(minMs: number): z.ZodCoercedNumber {
  return z.coerce.number().min(minMs).max(HOUR_MS);
}

/** The settings of OpenWhisk's FPC scheduler that decide its speed, with OpenWhisk's defaults. */
export const fpcSettingsSchema = z.strictObject({
  /** `stale-threshold`: how long a call waits before it counts toward another container. */
  staleThresholdMs: durationMs(1).default(100),
  /** `check-interval`: how often each queue counts the containers that it needs. */
  checkIntervalMs: durationMs(10).default(100),
  /** `pause-grace`. By default it is the scenario's. Until it is paused, no container is evicted. */
  pauseGraceMs: durationMs(0).optional(),
  /** `idle-grace` and `stop-grace`: how long an unused queue keeps its estimate of a run. */
  queueGraceMs: durationMs(1000).default(20_000),
  /** `managed-fraction`: the share of the invokers with room that may get a new container. */
  fraction: z.coerce.number().positive().max(1).default(0.9),
});

export type FpcSettings = z.output<typeof fpcSettingsSchema>;

/** FPC takes the place of the controller's balancer, the plugin and the agent together. */
export interface FpcDefinition {
  readonly name: string;
  readonly fpc: FpcSettings;
  /** It has none. The field lets a report ask any scheduler for its model. */
  readonly model?: undefined;
}
