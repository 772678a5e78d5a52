import { reserveOutputs } from '../adapters/files/output-paths';
import {
  modelPathOf,
  modulePathsOf,
  resolveKeeper,
  resolveScheduler,
} from '../adapters/policies/resolve-policy';
import { printNotices } from '../adapters/process/notices';
import type { SchedulerDefinition } from '../core/episodes/environment';
import {
  FPC,
  FPC_TUNED,
  openWhiskSchedulerNamed,
  STOCK,
} from '../core/registry/openwhisk-schedulers';
import { isBuiltIn, POLICY_NAMES } from '../core/registry/policies';
import { InputError } from '../lib/input-error';
import { loadEvaluation } from '../workloads/load-scenario';
import type { Scenario } from '../workloads/scenario';
import { distinctEpisodes } from '../workloads/workload';
import { workloadInputs } from '../workloads/workload-inputs';
import { compareSimulated } from './compare-simulated';
import { chooseReference } from './comparison';
import { MemorySearch } from './matching-memory';
import { openSimulation, type SimulationChoice } from './open-simulation';
import type { Outcome } from './outcome';
import { openOutputs, type OutputPaths, type Outputs } from './outputs';
import { provenanceOf, type KnownTraces, type Provenance } from './provenance';
import { trainingLogOf } from './report/learning-curve';
import { runsOf, type RunChoice, type Sweep } from './runs';
import { stockAmong } from './verdict';
import { withKeepers } from './with-keepers';

const DEFAULT_EPISODES = 100;

/** Without `policies` or `episodes`, each scenario's own hold, or else the defaults. */
export interface EvaluationRequest extends Omit<SimulationChoice, 'scenario'>, OutputPaths {
  readonly scenarios: readonly string[];
  readonly sweep?: Sweep;
  readonly policies?: readonly string[];
  /** The keepers' names. By default OpenWhisk's own rules keep the containers. */
  readonly containers?: readonly string[];
  readonly episodes?: number;
  readonly reference?: string;
  /** By default, only for a report on a scenario with a warm-up. */
  readonly matchMemory?: boolean;
}

interface RunPlan extends RunChoice {
  readonly policyNames?: readonly string[];
  readonly episodes: number;
}

/** Compares the policies in the simulator, and writes the files that were asked for. */
export async function evaluatePolicies(
  request: EvaluationRequest,
): Promise<{ outcomes: Outcome[]; written: OutputPaths }> {
  const { scenarios, overrides = [], sweep, report, callsOut } = request;
  // Every scenario and value is checked before the first run, which may take long.
  const plans: RunPlan[] = [];
  for (const choice of runsOf(scenarios, overrides, sweep))
    plans.push(await planOf(choice, request));
  const names = [...new Set(plans.flatMap((plan) => plan.policyNames ?? defaultPolicies()))];
  if (report ?? callsOut) reserveOutputs(await inputsOf(request, plans, names), [report, callsOut]);
  const byName = new Map<string, SchedulerDefinition>();
  for (const name of names) byName.set(name, await resolveScheduler(name));
  const keepers = await Promise.all((request.containers ?? [STOCK]).map(resolveKeeper));
  const policiesOf = (wanted: readonly string[]): SchedulerDefinition[] => {
    const resolved = wanted.map((name) => byName.get(name)!);
    const all = withKeepers(resolved, keepers);
    return [...new Map(all.map((policy) => [policy.name, policy])).values()];
  };
  for (const { policyNames = defaultPolicies() } of plans) {
    checkRivals(policiesOf(policyNames), request);
  }

  // Whether a value suits a cluster that is sized from a trace shows only once that is read.
  for (const plan of sweep ? plans.slice(1) : []) await openSimulation({ ...request, ...plan });

  let outputs: Outputs | undefined;
  const knownTraces: KnownTraces = new Map();
  const outcomes: (Outcome & { notices: readonly string[] })[] = [];
  for (const plan of plans) {
    const opened = await openSimulation({ ...request, ...plan });
    const notices = opened.source.notices ?? [];
    const told = outcomes.flatMap((outcome) => outcome.notices);
    printNotices({ notices: notices.filter((notice) => !told.includes(notice)) });
    outputs ??= await openOutputs(request, modelPaths([...byName.values()]));
    const policies = policiesOf(plan.policyNames ?? defaultPolicies(opened.scenario));
    const provenance = await provenanceOf({ ...request, ...plan }, knownTraces);
    const outcome = await evaluateRun(opened, { ...plan, policies, provenance }, request, outputs);
    outcomes.push({ ...outcome, notices });
  }
  return { outcomes, written: await outputs!.finish(...outcomes) };
}

async function evaluateRun(
  opened: Awaited<ReturnType<typeof openSimulation>>,
  plan: RunPlan & { policies: SchedulerDefinition[]; provenance: Provenance },
  { seed, reference, report, matchMemory }: EvaluationRequest,
  outputs: Outputs,
): Promise<Outcome> {
  const { scenario, source } = opened;
  const { label, policies } = plan;
  if (matchMemory && scenario.workflow) {
    throw new InputError("--match-memory does not apply: a workflow's runs have no added delay");
  }
  const stock = stockAmong(policies.map(({ name }) => name));
  const isWanted = matchMemory ?? (report !== undefined && scenario.warmUpMs > 0);
  const search = isWanted && !scenario.workflow && new MemorySearch(scenario, source, seed);
  const { run, comparison } = await compareSimulated(
    opened,
    { ...plan, episodes: distinctEpisodes(source, plan.episodes), reference, seed },
    ...outputs.observers(label),
    ...(search ? [search.observe] : []),
  );
  const matchingMemory =
    search && stock && !comparison.replay?.withheld
      ? await search.run(policies, comparison, stock)
      : undefined;
  return { run: { label, ...run }, comparison: { ...comparison, matchingMemory } };
}

async function planOf(choice: RunChoice, request: EvaluationRequest): Promise<RunPlan> {
  const { policies, episodes } = (await loadEvaluation(choice.scenario, choice.overrides)) ?? {};
  // A scenario is data, so it must not be able to name a policy module, which would be run.
  const unknown = policies?.find((name) => !opensNoFile(name));
  if (unknown !== undefined) {
    throw new InputError(`${choice.scenario}: evaluation.policies: "${unknown}" is not built in`);
  }
  return {
    ...choice,
    policyNames: request.policies ?? policies,
    episodes: request.episodes ?? episodes ?? DEFAULT_EPISODES,
  };
}

/** FPC has no planner, so it cannot run a workflow. */
function defaultPolicies(scenario?: Scenario): readonly string[] {
  return scenario?.workflow ? POLICY_NAMES : [...POLICY_NAMES, FPC, FPC_TUNED];
}

function checkRivals(
  policies: readonly SchedulerDefinition[],
  { reference, matchMemory }: EvaluationRequest,
): void {
  const names = policies.map(({ name }) => name);
  chooseReference(names, reference);
  if (matchMemory && !stockAmong(names)) {
    throw new InputError('--match-memory needs stock or hashing in --policy');
  }
}

function opensNoFile(name: string): boolean {
  return isBuiltIn(name) || openWhiskSchedulerNamed(name) !== undefined;
}

/** The files that the evaluation reads, which no output may replace. */
async function inputsOf(
  { trace, exclude, containers = [] }: EvaluationRequest,
  runs: readonly RunChoice[],
  policyNames: readonly string[],
): Promise<string[]> {
  const ofPolicies = policyNames.flatMap((name) => {
    const model = modelPathOf(name);
    return model ? [model, trainingLogOf(model)] : [];
  });
  const modules = [...policyNames, ...containers].flatMap(modulePathsOf);
  const ofRuns = await Promise.all(runs.map((run) => workloadInputs({ ...run, trace, exclude })));
  return [...new Set([...ofRuns.flat(), ...ofPolicies, ...modules])];
}

function modelPaths(policies: readonly SchedulerDefinition[]): Map<string, string> {
  const networks = policies.filter(({ model }) => model);
  return new Map(networks.map(({ name }) => [name, modelPathOf(name)!]));
}
