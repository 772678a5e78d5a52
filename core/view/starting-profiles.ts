import { z } from 'zod';
import { fullActionNameSchema } from '../openwhisk/action-name';
import { labelSchema } from '../protocol/machine-facts';
import type { ClusterView } from './cluster-view';
import { MAX_FUNCTIONS, type FunctionDemand } from './function-demands';

export const PROFILES_VERSION = 1;
export const MAX_PROFILES_MB = 16;
/**
 * History was measured under unknown contention, so it weighs no more than this many live calls.
 */
const MAX_WEIGHT_CALLS = 5;

const durationMs = z.number().nonnegative();
const count = z.int().nonnegative();

/** Alone on an invoker of that class. */
export const hardwareProfileSchema = z.object({
  runMs: durationMs.positive(),
  /** What a cold start adds. */
  startMs: durationMs,
  /** Of one run, above the idle draw. */
  energyJoules: z.number().nonnegative().optional(),
});

export type HardwareProfile = z.infer<typeof hardwareProfileSchema>;

/**
 * The `profiles.json` of `whiskrank import` and `whiskrank profile`. A time means nothing at 0
 * calls.
 */
export const startingProfilesSchema = z.object({
  version: z.literal(PROFILES_VERSION, `this release reads version ${PROFILES_VERSION}`),
  functions: z
    .array(
      z.object({
        /** As in `namespace/package/action`. */
        action: fullActionNameSchema,
        runMs: durationMs,
        runCalls: count,
        startMs: durationMs,
        startCalls: count,
        hardware: z.record(labelSchema, hardwareProfileSchema).optional(),
      }),
    )
    .max(MAX_FUNCTIONS / 2)
    // One action may be there in two spellings, and `profile` puts the newer entry last.
    .transform((entries) => [...new Map(entries.map((entry) => [entry.action, entry])).values()]),
});

export type StartingProfiles = z.infer<typeof startingProfilesSchema>;

export function startFromProfiles(view: ClusterView, { functions }: StartingProfiles): void {
  for (const { action, runMs, startMs, hardware, ...calls } of functions) {
    const runCalls = Math.min(calls.runCalls, MAX_WEIGHT_CALLS);
    const startCalls = Math.min(calls.startCalls, MAX_WEIGHT_CALLS);
    view.profiles.set(action, { runMs, runCalls, startMs, startCalls });
    const demand = view.demands.of(action);
    for (let call = 0; call < runCalls; call++) demand.runMs.add(Math.max(1, runMs));
    for (let call = 0; call < startCalls; call++) demand.startMs.add(Math.max(1, startMs));
    if (hardware) addHardware(demand, Object.entries(hardware));
  }
}

function addHardware(demand: FunctionDemand, profiles: [string, HardwareProfile][]): void {
  if (profiles.length === 0) return;
  demand.profiledWorstRunMs = Math.max(...profiles.map(([, { runMs }]) => runMs));
  demand.byHardware = new Map(
    profiles.map(([name, { runMs, startMs, energyJoules }]) => {
      const runRatio = runMs / demand.runMs.value;
      const startRatio = Math.max(1, startMs) / demand.startMs.value;
      return [name, { runRatio, startRatio, energyJoules }];
    }),
  );
}
