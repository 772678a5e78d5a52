import { reserveOutputs } from '../adapters/files/output-paths';
import { modelPathOf, resolvePolicy } from '../adapters/policies/resolve-policy';
import { printNotices } from '../adapters/process/notices';
import type { PolicyDefinition } from '../core/policies/policy';
import { isBuiltIn } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import { loadEvaluation } from '../workloads/load-scenario';
import { distinctEpisodes } from '../workloads/workload';
import { workloadInputs } from '../workloads/workload-inputs';
import { compareSimulated } from './compare-simulated';
import { chooseReference } from './comparison';
import { openSimulation, type SimulationChoice } from './open-simulation';
import { openOutputs, type OutputPaths } from './outputs';
import { trainingLogOf } from './report/learning-curve';
import type { Report } from './report/page';

/** Every call's completion time is kept in memory, for the percentiles. */
const MAX_CALLS_PER_POLICY = 50_000_000;

export interface EvaluationRequest extends SimulationChoice, OutputPaths {
  readonly policy: readonly string[];
  readonly episodes: number;
  readonly reference?: string;
}

export interface Evaluation extends Pick<Report, 'run' | 'comparison'> {
  readonly written: OutputPaths;
}

/** Compares the policies in the simulator, and writes the files that were asked for. */
export async function evaluatePolicies(request: EvaluationRequest): Promise<Evaluation> {
  const { seed, report, callsOut } = request;
  if (report ?? callsOut) reserveOutputs(await inputsOf(request), [report, callsOut]);
  const resolved = await Promise.all(request.policy.map(resolvePolicy));
  const policies = [...new Map(resolved.map((policy) => [policy.name, policy])).values()];
  const names = policies.map(({ name }) => name);
  const reference = chooseReference(names, request.reference);
  const opened = await openSimulation(request);
  const { scenario, source } = opened;
  printNotices(source);
  const episodes = distinctEpisodes(source, request.episodes);
  if (episodes * scenario.tenants * scenario.traffic.calls.max > MAX_CALLS_PER_POLICY) {
    throw new InputError(`at most ${MAX_CALLS_PER_POLICY} calls a policy; lower --episodes`);
  }
  const outputs = await openOutputs(request, modelPaths(policies));

  const plan = { policies, episodes, reference, seed };
  const compared = await compareSimulated(opened, plan, outputs.record);
  const { comparison } = compared;
  const run = { ...compared.run, published: scenario.evaluation?.published };
  const written = await outputs.finish({ run, notices: source.notices ?? [], comparison });
  return { run, comparison, written };
}

/** The policies and the number of episodes that the scenario proposes for its evaluation. */
export async function scenarioDefaults(
  nameOrFile: string,
): Promise<{ policies?: string[]; episodes?: number }> {
  const { policies, episodes } = (await loadEvaluation(nameOrFile)) ?? {};
  // A scenario is data, so it must not be able to name a policy module, which would be run.
  const unknown = policies?.find((name) => !isBuiltIn(name));
  if (unknown !== undefined) {
    throw new InputError(`${nameOrFile}: evaluation.policies: "${unknown}" is not built in`);
  }
  return { policies, episodes };
}

/** The files that the evaluation reads, which no output may replace. */
async function inputsOf(request: EvaluationRequest): Promise<string[]> {
  const ofPolicies = request.policy.flatMap((name) => {
    const model = modelPathOf(name);
    if (model) return [model, trainingLogOf(model)];
    return isBuiltIn(name) ? [] : [name];
  });
  return [...(await workloadInputs(request)), ...ofPolicies];
}

function modelPaths(policies: readonly PolicyDefinition[]): Map<string, string> {
  const networks = policies.filter(({ model }) => model);
  return new Map(networks.map(({ name }) => [name, modelPathOf(name)!]));
}
