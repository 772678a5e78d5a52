import { z } from 'zod';
import { Reads } from '../view/reads';
import { estimatePlacement } from './placement-estimate';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { PreferringHome } from './preferring-home';
import { defineRule, numberSetting } from './rule';

/** `scripts/tune-heuristics.ts` finds nothing better than the defaults by 1 % on the training traces. */
const settingsSchema = z.strictObject({
  /** The weight of the delay that the call causes, against its own time. */
  causedWeight: numberSetting(8),
  /** Start-up times added for a cold start, for the containers that it evicts. */
  coldPenalty: numberSetting(16),
});

type EarliestFinishSettings = z.output<typeof settingsSchema>;

/** The least estimate of the call's own time plus the delay that it causes. */
export class EarliestFinish implements Policy {
  readonly reads = Reads.Work;

  constructor(private readonly settings: EarliestFinishSettings = settingsSchema.parse({})) {}

  score(request: PlacementRequest): Scoring {
    const { causedWeight, coldPenalty } = this.settings;
    const penaltyMs = coldPenalty * request.demand.startMs.value;
    return {
      scores: request.candidates.map((invoker) => {
        const { ownMs, causedMs, warm } = estimatePlacement(invoker, request);
        return -(ownMs + causedWeight * causedMs + (warm ? 0 : penaltyMs));
      }),
    };
  }
}

export const earliestFinish = defineRule({
  name: 'earliest-finish',
  settings: settingsSchema,
  create: (_, settings) => new PreferringHome(new EarliestFinish(settings)),
});
