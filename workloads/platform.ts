import { z } from 'zod';
import { PARALLEL_RUNS, PAUSE_GRACE_MS, RESUME_MS } from '../core/openwhisk/invoker-defaults';
import { DEFAULT_STANDING_MS, MAX_STANDING_MS } from '../core/scheduling/standing-answers';
import { durationMs, MAX_DURATION_MS } from './durations';

export const MAX_IDLE_TIMEOUT_MS = 24 * MAX_DURATION_MS;

const stemCellCount = z.int().min(0).max(1000);

/** An entry of `stemCells` in OpenWhisk's runtimes manifest. Each invoker has its own. */
const stemCellSchema = z.strictObject({
  memoryMb: z.int().min(128),
  count: stemCellCount,
  /** With this, `count` holds only at the start. FPC's invokers ignore it. */
  reactive: z
    .strictObject({ minCount: stemCellCount, maxCount: stemCellCount, ttlMs: durationMs })
    .refine(({ minCount, maxCount }) => minCount <= maxCount, 'minCount must not exceed maxCount')
    .optional(),
});

/** What only a cluster under FPC has. */
const fpcPlatformSchema = z.strictObject({
  /** The two releases count the containers that a queue needs in different ways. */
  release: z.enum(['2.0.0', 'ef725a6']).default('2.0.0'),
  /** What a warm call takes beyond `dispatchMs`, as it passes a queue and is pulled from it. */
  pullMs: durationMs.default(4),
  /** From a queue's wish for a container until the invoker acts on it. */
  requestMs: durationMs.default(60),
  /** From a new container's start until it first asks for a call. */
  connectMs: durationMs.default(100),
});

/** OpenWhisk's own delays and settings. docs/formats.md gives the source of each default. */
export const platformSchema = z.strictObject({
  dispatchMs: durationMs.default(15),
  /** What asking the agent adds to a call. Stock OpenWhisk and FPC do not pay it. */
  pluginMs: durationMs.default(2.4),
  /** For how long an answer may stand, and the most that the plugin adds to a call that follows it. */
  standingMs: durationMs.max(MAX_STANDING_MS).default(DEFAULT_STANDING_MS),
  standingPluginMs: durationMs.default(0.7),
  ackMs: durationMs.default(13),
  resumeMs: durationMs.default(RESUME_MS),
  /** What the runtime adds to every function's own `initMs` and `runMs`. */
  initOverheadMs: durationMs.default(0),
  runOverheadMs: durationMs.default(0),
  removeMs: durationMs.default(300),
  pauseGraceMs: durationMs.default(PAUSE_GRACE_MS),
  idleTimeoutMs: z.number().min(0).max(MAX_IDLE_TIMEOUT_MS).default(600_000),
  /** The memory of each invoker that its stem cells keep from other containers. */
  stemCellMb: z.int().nonnegative().default(0),
  stemCells: z.array(stemCellSchema).max(16).default([]),
  managedFraction: z.number().positive().max(1).default(1),
  parallelRuns: z.int().min(1).default(PARALLEL_RUNS),
  sampleIntervalMs: durationMs.min(10).default(1000),
  sampleDelayMs: durationMs.default(50),
  /** Whether the agent receives Kafka's `events` topic. */
  timingRecords: z.boolean().default(true),
  /** The plugin's limits on holding. */
  maxHoldMs: durationMs.default(5000),
  maxHeld: z.int().nonnegative().default(1000),
  /** Whether the agent has seen each function run before the episode. */
  startingProfiles: z.boolean().default(true),
  fpc: fpcPlatformSchema.prefault({}),
});

export type StemCellSpec = z.output<typeof stemCellSchema>;

/** The most memory that one invoker's stem cells take. */
export function mostStemCellMb({ stemCells, stemCellMb }: z.output<typeof platformSchema>): number {
  return stemCells.reduce(
    (totalMb, { memoryMb, count, reactive }) =>
      totalMb + memoryMb * Math.max(count, reactive?.maxCount ?? 0),
    stemCellMb,
  );
}
