import { VERSION } from '../adapters/process/version';
import type { InputDigests } from '../core/episodes/input-digests';
import { readScenario } from '../workloads/load-scenario';
import type { ScenarioChoice } from '../workloads/open-scenario';
import { digestsOf, scenarioDigest } from '../workloads/workload-inputs';

/** What someone who cites a result needs, beside its seed, to get it again. */
export interface Provenance {
  /** WhiskRank's. */
  readonly version: string;
  readonly inputs: InputDigests & { readonly exclude?: string };
}

/** The runs of one command share this, since a trace of gigabytes should be hashed only once. */
export type KnownTraces = Map<string, string | undefined>;

/** Call it once the scenario has been opened, which checks the files and their sizes. */
export async function provenanceOf(
  { scenario, overrides, trace, exclude }: ScenarioChoice,
  known: KnownTraces = new Map(),
): Promise<Provenance> {
  const read = await readScenario(scenario, overrides);
  const playsTraces = 'service' in read || !read.workflow;
  const digestOf = async (path: string | undefined): Promise<string | undefined> => {
    if (path === undefined || !playsTraces) return undefined;
    // The kind of scenario decides which of a folder's files are read.
    const key = JSON.stringify(['service' in read, path]);
    if (!known.has(key))
      known.set(key, (await digestsOf({ scenario, overrides, trace: path })).trace);
    return known.get(key);
  };
  const played = trace ?? ('service' in read ? undefined : read.traffic.trace);
  const inputs = {
    scenario: await scenarioDigest(scenario, overrides),
    trace: await digestOf(played),
  };
  return { version: VERSION, inputs: { ...inputs, exclude: await digestOf(exclude) } };
}

/** For scenarios that are drawn at random, and so have no file. */
export async function provenanceOfDrawn([
  trace,
  ...otherTraces
]: readonly string[]): Promise<Provenance> {
  return { version: VERSION, inputs: await digestsOf({ trace, otherTraces }) };
}

/** For each scenario in turn, on each trace in turn. */
export async function provenanceOfEach(
  scenarios: readonly string[],
  traces: readonly (string | undefined)[] = [undefined],
  overrides?: readonly string[],
): Promise<Provenance[]> {
  const known: KnownTraces = new Map();
  const each: Provenance[] = [];
  for (const scenario of scenarios) {
    for (const trace of traces)
      each.push(await provenanceOf({ scenario, trace, overrides }, known));
  }
  return each;
}
