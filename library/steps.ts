import { scoringOf } from '../adapters/modules/decision';
import { estimatesFor } from '../adapters/modules/estimates';
import { plainRequest } from '../adapters/modules/plain-data';
import type { Decision, Estimates, PlacementRequest } from '../adapters/modules/policy-contract';
import type { CallResult } from '../core/episodes/call-result';
import type { ClusterUsage } from '../core/episodes/environment';
import { InputError } from '../lib/input-error';
import type { EpisodeStep, SteppedEpisode } from '../simulator/stepped-episode';

/** An episode that stands still at a decision, or is over. `calls` ended since the step before. */
export type Step =
  | {
      readonly isOver: false;
      readonly calls: readonly CallResult[];
      readonly request: PlacementRequest;
      readonly estimates: Estimates;
      /** Makes this decision, and runs to the next. */
      decide(decision: Decision): Promise<Step>;
    }
  | { readonly isOver: true; readonly calls: readonly CallResult[]; readonly usage: ClusterUsage };

export function stepOf(episode: SteppedEpisode, stop: EpisodeStep, holds: boolean): Step {
  const { request, results: calls, usage } = stop;
  if (!request) return { isOver: true, calls, usage: usage! };
  let isOpen = true;
  const open = (): typeof request => {
    if (!isOpen) throw new InputError('this step has been decided; use the one that followed');
    return request;
  };
  return {
    isOver: false,
    calls,
    request: plainRequest(request, true),
    estimates: estimatesFor(open),
    async decide(decision) {
      const scoring = scoringOf(decision, open().candidates.length, holds);
      isOpen = false;
      return stepOf(episode, await episode.step(scoring), holds);
    },
  };
}
