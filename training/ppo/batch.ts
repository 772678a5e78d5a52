import type { Random } from '../../lib/random';
import type { SampledDecision } from './exploring-policy';

/** Decisions with their candidates' rows end to end, so that no padding or mask is needed. */
export interface Batch {
  readonly decisions: readonly SampledDecision[];
  readonly features: Float32Array;
  readonly rows: number;
  /** SampledDecision i owns the rows from `firstRows[i]` up to `firstRows[i + 1]`. */
  readonly firstRows: readonly number[];
}

export function batchOf(decisions: readonly SampledDecision[]): Batch {
  const valueCount = decisions.reduce((total, { features }) => total + features.length, 0);
  const features = new Float32Array(valueCount);
  const firstRows = [0];
  let offset = 0;
  for (const decision of decisions) {
    features.set(decision.features, offset);
    offset += decision.features.length;
    firstRows.push(firstRows.at(-1)! + decision.candidates);
  }
  return { decisions, features, rows: firstRows.at(-1)!, firstRows };
}

/** A decision, and how much better it turned out than was expected. */
export interface Sample {
  readonly decision: SampledDecision;
  readonly advantage: number;
}

export interface Minibatch {
  readonly batch: Batch;
  /** One for each decision. */
  readonly advantages: ArrayLike<number>;
}

/** Puts each sample into one of `count` minibatches at random, so some may stay empty. */
export function shuffleIntoMinibatches(
  samples: readonly Sample[],
  count: number,
  random: Random,
): Minibatch[] {
  const groups = Array.from({ length: count }, (): Sample[] => []);
  for (const sample of samples) groups[random.index(count)]!.push(sample);
  return groups.map((group) => ({
    batch: batchOf(group.map(({ decision }) => decision)),
    advantages: group.map(({ advantage }) => advantage),
  }));
}
