import type { Scoring } from '../../core/policies/policy';
import { InputError } from '../../lib/input-error';
import { describe } from './module-exports';

/** What a user's code has decided, checked. */
export function scoringOf(decision: unknown, candidates: number, holds: boolean): Scoring {
  const hasFields = !isList(decision) && 'scores' in Object(decision);
  const { scores, hold } = (hasFields ? decision : { scores: decision }) as Record<string, unknown>;
  if (hold && !holds) throw new InputError('it held a call, but its `holds` is not true');
  const list = isList(scores) && scores.length === candidates ? Array.from(scores) : [];
  if (list.length === candidates && list.every(Number.isFinite)) {
    return { scores: list, hold: Boolean(hold) };
  }
  throw new InputError(
    `expected an array of ${candidates} finite scores, one a candidate (got ${describe(scores)})`,
  );
}

function isList(value: unknown): value is ArrayLike<number> {
  return Array.isArray(value) || value instanceof Float64Array || value instanceof Float32Array;
}
