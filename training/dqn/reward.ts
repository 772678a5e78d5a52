import type { Situation } from '../../core/workflows/darly/move-features';
import { resourcesOf } from '../../core/workflows/workflow-state';

/** Darly's section 4.5. */
const [K1, K2, K3] = [3, 6, 4];

/** Darly's equation 3, for the run that has just ended. Replicas are counted over all stages. */
export function rewardOf({ moves, lastMs, lastTargetMs, invokers, replicas }: Situation): number {
  const quotient = lastMs / lastTargetMs;
  if (quotient > 1) return Math.max(-K2, -K3 - quotient);
  const used = resourcesOf(moves[0]!.plan);
  return invokers / used.invokers + replicas / used.replicas + K1 * quotient;
}
