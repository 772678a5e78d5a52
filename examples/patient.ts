// A policy that holds: whiskrank evaluate --policy hiku,examples/patient.ts:patience=0.5
import type { CreatePolicy } from 'whiskrank';

export const version = 1;
export const holds = true;
/** `patience` is in start-up times. */
export const settings = { patience: 1, causedWeight: 4 };

export const createPolicy: CreatePolicy<typeof settings> = ({ settings }) => {
  return ({ candidates, holding }, estimates) => {
    const { startMs } = estimates.demand();
    const scores = candidates.map((invoker) => {
      const { ownMs, causedMs, coldChance } = estimates.placement(invoker);
      // A cold start counts again, for the containers that it evicts.
      return -(ownMs + settings.causedWeight * causedMs + 8 * coldChance * startMs);
    });
    const best = candidates[scores.indexOf(Math.max(...scores))]!;
    if (!holding || best.warmSlots > 0) return scores;
    return { scores, hold: estimates.warmWait().lastMs < settings.patience * startMs };
  };
};
