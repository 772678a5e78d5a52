import { z } from 'zod';
import type { ClusterView } from './cluster-view';
import { MAX_FUNCTIONS } from './function-demands';

export const PROFILES_VERSION = 1;
/** History was measured under unknown contention, so it weighs no more than this many live calls. */
const MAX_WEIGHT_CALLS = 5;

const durationMs = z.number().nonnegative();
const count = z.int().nonnegative();

/** The `profiles.json` of `whiskrank import`. A time means nothing at 0 calls. */
export const startingProfilesSchema = z.object({
  version: z.literal(PROFILES_VERSION, `this release reads version ${PROFILES_VERSION}`),
  functions: z
    .array(
      z.object({
        /** As in `namespace/package/action`. */
        action: z.string(),
        runMs: durationMs,
        runCalls: count,
        startMs: durationMs,
        startCalls: count,
      }),
    )
    .max(MAX_FUNCTIONS / 2),
});

export type StartingProfiles = z.infer<typeof startingProfilesSchema>;

export function startFromProfiles(view: ClusterView, { functions }: StartingProfiles): void {
  for (const { action, runMs, startMs, ...calls } of functions) {
    const runCalls = Math.min(calls.runCalls, MAX_WEIGHT_CALLS);
    const startCalls = Math.min(calls.startCalls, MAX_WEIGHT_CALLS);
    view.profiles.set(action, { runMs, runCalls, startMs, startCalls });
    const demand = view.demands.of(action);
    for (let call = 0; call < runCalls; call++) demand.runMs.add(Math.max(1, runMs));
    for (let call = 0; call < startCalls; call++) demand.startMs.add(Math.max(1, startMs));
  }
}
