import type { Random } from '../../lib/random';
import { areUsableScores, rankTop } from '../../lib/ranking';
import { logSumExp, withGumbelNoise } from '../../lib/softmax';
import type { PlacementRequest, Planner, Policy, Reads, Scoring } from './policy';

/**
 * Draws a share of a network's choices from the softmax of its scores, so that its log can be
 * learned from. A call that may be held is left alone: waiting would skew the draw's probability.
 */
export class Exploring implements Policy {
  readonly reads: Reads;
  readonly holds: boolean | undefined;
  readonly planner: Planner | undefined;
  readonly maxCandidates: number | undefined;

  constructor(
    private readonly network: Policy,
    private readonly share: number,
    private readonly random: Random,
  ) {
    this.reads = network.reads;
    this.holds = network.holds;
    this.planner = network.planner;
    this.maxCandidates = network.maxCandidates;
  }

  async score(request: PlacementRequest): Promise<Scoring> {
    const scoring = await this.network.score(request);
    const isDrawable = areUsableScores(scoring.scores, request.candidates.length);
    if (!isDrawable || !scoring.features || request.holding) return scoring;
    const { share, random } = this;
    const scores = Array.from(scoring.scores);
    const best = scoring.first ?? rankTop(scores, 1)[0]!;
    const index = random.uniform() < share ? rankTop(withGumbelNoise(scores, random), 1)[0]! : best;
    const ofSoftmax = Math.exp(scores[index]! - logSumExp(scores));
    const probability = share * ofSoftmax + (index === best ? 1 - share : 0);
    const isUsualPlace = scoring.isUsualPlace && index === best;
    return { ...scoring, first: index, isUsualPlace, draw: { probability, share } };
  }
}
