import { z } from 'zod';
import { rankTop } from '../../lib/ranking';
import { Reads } from '../view/reads';
import { EarliestFinish } from './earliest-finish';
import { estimatePlacement } from './placement-estimate';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { PreferringHome } from './preferring-home';
import { defineRule, numberSetting } from './rule';
import { estimateWarmWait } from './warm-wait';

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** These two are as in `earliest-finish`. */
  causedWeight: numberSetting(4),
  coldPenalty: numberSetting(16),
  /** How many times the delay of its best placement a call may wait for a warm container. */
  patience: numberSetting(0.5),
});

type EarliestFinishHoldSettings = z.output<typeof settingsSchema>;

/**
 * Earliest finish, with waiting as one more choice. A call that has no warm container waits if a busy
 * one should free sooner than the delay that its best placement would bring it and others.
 */
export class EarliestFinishHold implements Policy {
  readonly reads = Reads.Work;
  readonly holds = true;
  private readonly placer: EarliestFinish;

  constructor(private readonly settings: EarliestFinishHoldSettings) {
    this.placer = new EarliestFinish(settings);
  }

  score(request: PlacementRequest): Scoring {
    const { action, candidates, demand, holding } = request;
    const { scores } = this.placer.score(request);
    const best = candidates[rankTop(scores, 1)[0]!]!;
    if (!holding?.leftMs || best.warmSlots(action) > 0) return { scores };
    const { ownMs, causedMs } = estimatePlacement(best, request);
    const delayMs = ownMs - demand.runMs.value + causedMs;
    const { firstMs, lastMs } = estimateWarmWait(request);
    return { scores, hold: firstMs < holding.leftMs && lastMs < this.settings.patience * delayMs };
  }
}

export const earliestFinishHold = defineRule({
  name: 'earliest-finish-hold',
  settings: settingsSchema,
  create: (_, settings) => new PreferringHome(new EarliestFinishHold(settings)),
});
