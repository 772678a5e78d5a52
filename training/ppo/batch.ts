import type { Decision } from './exploring-policy';

/** Decisions with their candidates' rows end to end, so that no padding or mask is needed. */
export interface Batch {
  readonly decisions: readonly Decision[];
  readonly features: Float32Array;
  readonly rows: number;
  /** Decision i owns the rows from `firstRows[i]` up to `firstRows[i + 1]`. */
  readonly firstRows: readonly number[];
}

export function batchOf(decisions: readonly Decision[]): Batch {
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
