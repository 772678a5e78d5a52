import { z } from 'zod';
import type { Random } from '../../lib/random';
import { rankTop } from '../../lib/ranking';
import { Reads } from '../view/reads';
import { Hiku } from './hiku';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule, numberSetting } from './rule';
import { estimateWarmWait } from './warm-wait';

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** How many start-up times a call may wait for a warm container. */
  patience: numberSetting(1),
});

type HikuHoldSettings = z.output<typeof settingsSchema>;

/** Hiku, but a call waits if a busy container should free before a cold start would finish. */
export class HikuHold implements Policy {
  readonly reads = Reads.Work;
  readonly holds = true;
  private readonly hiku: Hiku;

  constructor(
    private readonly settings: HikuHoldSettings,
    random: Random,
  ) {
    this.hiku = new Hiku(random);
  }

  score(request: PlacementRequest): Scoring {
    const { action, candidates, demand, holding, nowMs } = request;
    const { scores } = this.hiku.score(request);
    const best = candidates[rankTop(scores, 1)[0]!]!;
    if (!holding?.leftMs || best.warmSlots(action) > 0) return { scores };
    const { cores, startingCalls, pace } = best.forecastAt(nowMs);
    const startMs = pace * demand.startMs.value * Math.max(1, (startingCalls + 1) / cores);
    const { firstMs, lastMs } = estimateWarmWait(request);
    return { scores, hold: firstMs < holding.leftMs && lastMs < this.settings.patience * startMs };
  }
}

export const hikuHold = defineRule({
  name: 'hiku-hold',
  settings: settingsSchema,
  create: (random, settings) => new HikuHold(settings, random),
});
