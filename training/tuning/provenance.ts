import { provenanceOfEach, type Provenance } from '../../evaluation/provenance';
import type { Tuning, TuningCase, TuningRequest } from './tune';

export interface CitableTuning extends Tuning, Pick<Provenance, 'version'> {
  readonly overrides?: readonly string[];
  readonly cases: readonly (TuningCase & Pick<Provenance, 'inputs'>)[];
}

/** It is apart from `tune`, because hashing a large trace takes time that a table does not need. */
export async function withProvenance(
  tuning: Tuning,
  { scenarios, traces, overrides }: TuningRequest,
): Promise<CitableTuning> {
  const each = await provenanceOfEach(scenarios, traces, overrides);
  const cases = tuning.cases.map((one, at) => ({ ...one, inputs: each[at]!.inputs }));
  return { version: each[0]!.version, overrides, ...tuning, cases };
}
