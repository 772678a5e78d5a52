import type { Random } from '../../lib/random';
import { areUsableScores, rankTop } from '../../lib/ranking';
import { logSumExp, withGumbelNoise } from '../../lib/softmax';
import { waits, type PlacementRequest, type Policy, type Scoring } from './policy';
import { PolicyWrapper } from './policy-wrapper';

/**
 * Draws a share of a network's choices from the softmax of its scores, so that its log can be
 * learned from. Whether a call waits is settled before the draw, so waiting skews no probability.
 */
export class Exploring extends PolicyWrapper {
  /** Every call is to be a decision in the log. */
  override readonly answersStand = false;

  constructor(
    network: Policy,
    private readonly share: number,
    private readonly random: Random,
  ) {
    super(network);
  }

  async score(request: PlacementRequest): Promise<Scoring> {
    const scoring = await this.inner.score(request);
    const isDrawable = areUsableScores(scoring.scores, request.candidates.length);
    if (!isDrawable || !scoring.features || waits(scoring, request)) return scoring;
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
