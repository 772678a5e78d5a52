import { z } from 'zod';
import { Reads } from '../view/reads';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule, numberSetting } from './rule';

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** An invoker counts as having a free core below this many calls for each core. */
  callsPerCore: numberSetting(0.125),
});

type HermodSettings = z.output<typeof settingsSchema>;

/**
 * Hermod (Kaffes et al., 2022). While some invoker has a free core and memory it packs: busy and
 * warm, busy and cold, empty and warm, empty and cold. Otherwise the least loaded, warm first.
 */
export class Hermod implements Policy {
  readonly reads = Reads.Work;

  constructor(private readonly settings: HermodSettings) {}

  score({ action, candidates }: PlacementRequest): Scoring {
    return {
      scores: candidates.map((invoker) => {
        const { callsInFlight, work } = invoker;
        const warm = invoker.warmSlots(action) > 0 ? 1 : 0;
        const hasFreeCore = callsInFlight < this.settings.callsPerCore * work.host.cores;
        if (hasFreeCore && invoker.hasRoomFor(action)) return (callsInFlight > 0 ? 3 : 1) + warm;
        return -(callsInFlight + 1 - warm / 2) / work.host.cores;
      }),
    };
  }
}

export const hermod = defineRule({
  name: 'hermod',
  settings: settingsSchema,
  create: (_, settings) => new Hermod(settings),
});
