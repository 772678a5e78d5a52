import { basename } from 'node:path';
import { modelOf } from '../../adapters/onnx/model-file';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { printNotices } from '../../adapters/process/notices';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { AgentReport } from '../../core/protocol/reports';
import type { SwapOrder } from '../../core/protocol/swap';
import { splitKeeper } from '../../core/registry/keepers';
import { networkDefinition } from '../../core/registry/networks';
import { isBuiltIn, networkUseOf } from '../../core/registry/policies';
import { compareSimulated } from '../../evaluation/compare-simulated';
import type { Entrant } from '../../evaluation/comparison';
import { openSimulation, type SimulationChoice } from '../../evaluation/open-simulation';
import type { Outcome } from '../../evaluation/outcome';
import { provenanceOf } from '../../evaluation/provenance';
import {
  compareRealRuns,
  failedAttemptsOf,
  noticesOf,
  runOf,
} from '../../evaluation/real-comparison';
import { InputError } from '../../lib/input-error';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { distinctEpisodes } from '../../workloads/workload';

/** A paired comparison of a candidate with the policy in service, which is its reference. */
export interface Contest extends Outcome {
  /** How many more of the candidate's real runs failed than of the policy in service. */
  readonly extraFailures?: number;
}

export interface InService {
  readonly agent: AgentReport;
  readonly order: SwapOrder;
}

export async function simulatedContest(
  candidate: PolicyDefinition,
  inService: InService,
  options: SimulationChoice & { readonly episodes: number; readonly against?: string },
): Promise<Contest> {
  const reference = `${inService.agent.policy} (in service)`;
  const incumbent = { ...(await incumbentOf(inService, options.against)), name: reference };
  const opened = await openSimulation(options);
  printNotices(opened.source);
  const episodes = distinctEpisodes(opened.source, options.episodes);
  const plan = { policies: [incumbent, candidate], episodes, reference, seed: options.seed };
  return compareSimulated(opened, { ...plan, provenance: await provenanceOf(options) });
}

export async function realContest(
  candidate: PolicyDefinition,
  { agent }: InService,
  folder: string,
): Promise<Contest> {
  const real = await readRealRuns(folder);
  const policies = pairIn(real.policies, [entrantOf(agent), candidate], folder);
  printNotices({ notices: noticesOf(real) });
  const comparison = await compareRealRuns(real, { policies, reference: policies[0]!.name });
  const [ofIncumbent, ofCandidate] = policies.map(({ name }) => failedAttemptsOf(real, name));
  return { run: runOf(real), comparison, extraFailures: ofCandidate! - ofIncumbent! };
}

/** The runs of two policies under one keeper, since a keeper's gain is not the policy's. */
function pairIn<Ran extends Entrant>(
  ran: readonly Ran[],
  wanted: readonly [Entrant, Entrant],
  folder: string,
): [Ran, Ran] {
  const [firsts, seconds] = wanted.map((one) => {
    const found = ran.filter(({ name, model }) =>
      isSamePolicy({ name: splitKeeper(name).policy, model }, one),
    );
    if (found.length > 0) return found;
    throw new InputError(`${folder} holds no runs of ${one.name}, as it is now`);
  });
  for (const first of firsts!) {
    const { keeper } = splitKeeper(first.name);
    const second = seconds!.find(({ name }) => splitKeeper(name).keeper === keeper);
    if (second) return [first, second];
  }
  throw new InputError(`in ${folder}, the two policies ran under different keepers`);
}

export function entrantOf({ policy, model }: AgentReport): Entrant {
  return { name: policy, model: model === null ? undefined : { sha256: model } };
}

/** Two networks are the same if their weights are and both or neither hold calls. Paths do not count. */
export function isSamePolicy(a: Entrant, b: Entrant): boolean {
  if (!a.model && !b.model) return basename(a.name) === basename(b.name);
  return (
    a.model?.sha256 === b.model?.sha256 && networkUseOf(a.name).holds === networkUseOf(b.name).holds
  );
}

async function incumbentOf(
  { agent, order }: InService,
  against?: string,
): Promise<PolicyDefinition> {
  const { name, network } = order;
  if (network && against === undefined) {
    const model = await modelOf(Buffer.from(network.onnxBase64, 'base64'));
    return networkDefinition(name, model, network.holds);
  }
  // Whoever can write to Redis chose this name, so it must not lead to a file being opened.
  const named = against ?? (isBuiltIn(name) ? name : undefined);
  const policy = named === undefined ? undefined : await resolvePolicy(named);
  if (policy && isSamePolicy(policy, entrantOf(agent))) return policy;
  throw new InputError(
    `give --against a copy of the file of ${agent.policy}, the policy in service`,
  );
}
