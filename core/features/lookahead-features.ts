import { lookAhead } from '../policies/lookahead/lookahead';
import type { PlacementEstimate } from '../policies/placement-estimate';
import type { PlacementRequest } from '../policies/policy';
import { squash } from './squash';

export const LOOKAHEAD_FEATURES = [
  'ahead_regret',
  'hold_advantage',
  'victim_value',
  'container_value',
  'run_spread',
  'doubt',
] as const;

/**
 * Fills each row of `features` from the column `first` to its end. docs/formats.md defines each input.
 * The first two are in units of the doubt, so a network that follows them has the more say, the less
 * the estimates can be trusted.
 */
export function writeLookaheadFeatures(
  request: PlacementRequest,
  estimates: readonly PlacementEstimate[],
  features: Float32Array,
  first: number,
): void {
  const { demand, holding } = request;
  const unitMs = demand.runMs.value + demand.startMs.value;
  const { prospects, doubtMs } = lookAhead(request, estimates);
  let leastMs = Infinity;
  for (const { costMs } of prospects) leastMs = Math.min(leastMs, costMs);
  prospects.forEach(({ costMs, lossMs, gainMs, savedByWaitingMs }, index) => {
    let at = (first + LOOKAHEAD_FEATURES.length) * index + first;
    features[at++] = signedLog((costMs - leastMs) / doubtMs);
    // Even with no container in sight a wait can pay, by leaving the cores to the calls that run.
    features[at++] = holding ? signedLog(Math.max(savedByWaitingMs, -unitMs) / doubtMs) : 0;
    features[at++] = squash((4 * lossMs) / unitMs);
    features[at++] = squash((4 * gainMs) / unitMs);
    features[at++] = Math.min(2, demand.runMs.yardstick.spread);
    features[at] = squash((4 * doubtMs) / unitMs);
  });
}

function signedLog(value: number): number {
  return Math.sign(value) * Math.log1p(Math.abs(value));
}
