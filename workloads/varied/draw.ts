import type { Random } from '../../lib/random';
import { oneOf } from '../draws';
import { drawRandomised } from '../randomised';
import type { Scenario } from '../scenario';
import type { Workload } from '../workload';
import { drawDescribed } from './described';
import { drawInService } from './in-service';
import { JUDGING_SIZE, TRAINING_SIZE, type Size } from './size';
import type { Traces } from './traces';

/** The share of each kind of scenario. The rest are bursts of heavy functions on an empty cluster. */
export interface Mix {
  readonly describedShare: number;
  readonly inServiceShare: number;
  readonly size: Size;
}

/** Bursts are short, and nearly every decision in them teaches something, so training has more. */
export const TRAINING_MIX: Mix = { describedShare: 0.2, inServiceShare: 0.05, size: TRAINING_SIZE };
export const JUDGING_MIX: Mix = { describedShare: 0.6, inServiceShare: 0.25, size: JUDGING_SIZE };

/** Draws a cluster, its functions and their traffic. None is a built-in scenario. */
export function drawVaried(
  { services, windows }: Traces,
  { describedShare, inServiceShare, size }: Mix,
  random: Random,
): { scenario: Scenario; workload: Workload } {
  const luck = random.uniform();
  if (luck < describedShare) return drawDescribed(windows, size, random);
  if (luck < describedShare + inServiceShare && services.length > 0) {
    return drawInService(oneOf(random, services), size, random);
  }
  return drawRandomised(windows, random);
}
