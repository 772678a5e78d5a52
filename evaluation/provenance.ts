import { VERSION } from '../adapters/process/version';
import type { InputDigests } from '../core/episodes/input-digests';
import type { ScenarioChoice } from '../workloads/open-scenario';
import type { Scenario } from '../workloads/scenario';
import { digestsOf } from '../workloads/workload-inputs';

/** What someone who cites a result needs, beside its seed, to get it again. */
export interface Provenance {
  /** WhiskRank's. */
  readonly version: string;
  readonly inputs: InputDigests & { readonly exclude?: string };
}

/** It takes the opened scenario, since opening checks the files and their sizes. */
export async function provenanceOf(
  choice: ScenarioChoice,
  { workflow }: Scenario,
): Promise<Provenance> {
  // A workflow plays no trace.
  const [trace, exclude] = workflow ? [] : [choice.trace, choice.exclude];
  const inputs = await digestsOf({ ...choice, trace });
  const excluded = exclude === undefined ? {} : await digestsOf({ ...choice, trace: exclude });
  return { version: VERSION, inputs: { ...inputs, exclude: excluded.trace } };
}
