import type { NetworkPolicy } from '../core/policies/network';
import type { PlacementRequest, Policy, Reads, Scoring } from '../core/policies/policy';
import type { Random } from '../core/random';
import { rankTop } from '../core/ranking';
import { logSumExp } from './softmax';

export interface Decision {
  readonly atMs: number;
  /** A row for each candidate. */
  readonly features: Float32Array;
  readonly candidates: number;
  /** The index of the candidate that was drawn. */
  readonly choice: number;
  readonly logProbability: number;
}

/** Draws an invoker from the softmax of the network's scores, and remembers each draw. */
export class ExploringPolicy implements Policy {
  readonly reads: Reads;

  constructor(
    private readonly network: NetworkPolicy,
    private readonly random: Random,
    private readonly decisions: Decision[],
  ) {
    this.reads = network.reads;
  }

  async score(request: PlacementRequest): Promise<Scoring> {
    const { scores, features } = await this.network.score(request);
    // The highest score after adding Gumbel noise is a draw from the softmax, so the scheduler
    // selects as it always does.
    const noisy: number[] = [];
    for (let index = 0; index < scores.length; index++) {
      noisy.push(scores[index]! - Math.log(-Math.log(this.random.uniform())));
    }
    const choice = rankTop(noisy, 1)[0]!;
    this.decisions.push({
      atMs: request.nowMs,
      features,
      candidates: scores.length,
      choice,
      logProbability: scores[choice]! - logSumExp(scores),
    });
    return { scores: noisy, features };
  }
}
