import { mean } from '../../lib/statistics';
import type { TrainerState } from '../runner/checkpoint';

type CentringState = NonNullable<TrainerState['paper']>['centring'];

/** Recent episodes count most, because the policy keeps improving. */
const MEMORY_EPISODES = 10;

/**
 * Measures each return against that of the same decision in earlier episodes of one workload, as
 * Decima (Mao et al., 2019) does. An undiscounted return mostly reflects how much of the episode
 * is left, which the critic cannot see; uncentred, that drowns the effect of the choice.
 */
export class ReturnCentring {
  private means: Float64Array | undefined;
  private meanSquare = 0;
  private comparisons = 0;

  /** Gives values of a size near 1, or undefined if there is no earlier episode to compare with. */
  centre(returns: Float64Array): Float64Array | undefined {
    const { means } = this;
    if (means?.length !== returns.length) {
      this.means = returns;
      this.comparisons = 0;
      return undefined;
    }
    const differences = returns.map((value, index) => value - means[index]!);
    this.comparisons++;
    const meanWeight = 1 / Math.min(this.comparisons + 1, MEMORY_EPISODES);
    this.means = means.map((value, index) => value + meanWeight * differences[index]!);
    const square = mean(differences.map((difference) => difference ** 2));
    this.meanSquare += (square - this.meanSquare) / Math.min(this.comparisons, MEMORY_EPISODES);
    const scale = Math.sqrt(this.meanSquare) || 1;
    return differences.map((difference) => difference / scale);
  }

  state(): CentringState {
    const { means, meanSquare, comparisons } = this;
    return { means: means && [...means], meanSquare, comparisons };
  }

  restore({ means, meanSquare, comparisons }: CentringState): void {
    this.means = means && Float64Array.from(means);
    this.meanSquare = meanSquare;
    this.comparisons = comparisons;
  }
}
