import { rankTop } from '../../../lib/ranking';
import { estimateWithBacklog } from '../../policies/backlog-estimate';
import type { PlacementRequest } from '../../policies/policy';
import { DEFAULT_HARDWARE } from '../../protocol/machine-facts';
import type { FunctionDemand } from '../../view/function-demands';
import type { NodeUse } from '../../view/invoker-state';
import type { InvokerView } from '../../view/invoker-view';
import { energyJoulesOn } from '../estimates';
import type { AutoscaledSettings } from './settings';
import { thresholdsByHardware } from './thresholds';
import { weightedCosts } from './weighted-cost';

/** Bounds the cost of a new replica on a large cluster. */
const MAX_COMPARED = 256;

/** What tells one autoscaler from another. */
export interface ScalingRule {
  /** Of those, the invokers that it would ever use. Never empty. */
  eligible(usable: readonly InvokerView[]): readonly InvokerView[];
  /** The calls in flight that a replica on this invoker is for. */
  threshold(invoker: InvokerView, demand: FunctionDemand, usable: readonly InvokerView[]): number;
  /** Where a new replica goes. `suitable` is not empty. */
  choose(
    suitable: readonly InvokerView[],
    call: Pick<PlacementRequest, 'action' | 'demand' | 'nowMs'>,
  ): InvokerView;
}

/** Knative as HeROfake models it: plain CPUs, one threshold, and the most available node. */
export function knativeRule({ concurrency }: AutoscaledSettings): ScalingRule {
  return {
    eligible(usable) {
      const cpus = usable.filter(({ work }) => work.hardware === DEFAULT_HARDWARE);
      return cpus.length > 0 ? cpus : usable;
    },
    threshold: () => concurrency,
    choose(suitable) {
      const free = new Map<NodeUse, number>();
      for (const { node } of suitable) free.set(node, (free.get(node) ?? 0) + 1);
      const scores = suitable.map(({ node, callsInFlight }) => {
        return free.get(node)! + 1 / (2 + callsInFlight);
      });
      return suitable[rankTop(scores, 1)[0]!]!;
    },
  };
}

/** HeROfake's equations 6 and 7. */
export function herofakeRule(settings: AutoscaledSettings): ScalingRule {
  return {
    eligible: (usable) => usable,
    threshold: ({ work }, demand, usable) =>
      thresholdsByHardware(settings, demand, usable).get(work.hardware) ?? settings.concurrency,
    choose(suitable, call) {
      const compared = suitable.slice(0, MAX_COMPARED);
      const timesMs = compared.map((invoker) => estimateWithBacklog(invoker, call).ownMs);
      // HeROsim charges the hardware's price for as long as the first call would occupy it.
      const charges = compared.map(
        ({ machine }, index) => (machine.price ?? NaN) * timesMs[index]!,
      );
      const costs = weightedCosts([
        [settings['scale-time'], timesMs],
        [settings['scale-energy'], compared.map((invoker) => energyJoulesOn(invoker, call.demand))],
        [settings['scale-price'], charges],
      ]);
      return compared[costs.indexOf(Math.min(...costs))]!;
    },
  };
}
