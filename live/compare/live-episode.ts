import { InputError } from '../../lib/input-error';
import { QOS_FACTORS } from '../../core/protocol/wishes';
import type { RealCall } from '../../core/episodes/real-run';
import type { Scenario } from '../../workloads/scenario';
import { trueDeadlineMs } from '../../workloads/workload';
import { actionPath, deployActions } from '../replay/benchmark-actions';
import type { Plan } from '../replay/plan';
import { fire, type ClusterClients } from '../replay/replay';
import { deployedName } from './homes';
import type { RunObserver } from './run-observer';

/** Longer than OpenWhisk waits for a call before it completes it by force. */
const PATIENCE_MS = 200_000;

export interface LiveEpisode {
  readonly scenario: Scenario;
  readonly plan: Plan;
  /** Without one, each action has its function's own name. */
  readonly homeSeed: number | undefined;
}

/**
 * Sends an episode's calls at the scenario's own scale. Throws if the run is no valid measurement
 * of the policy.
 */
export async function runLiveEpisode(
  cluster: ClusterClients,
  { scenario, plan, homeSeed }: LiveEpisode,
  observer: RunObserver,
): Promise<RealCall[]> {
  const cores = Math.max(...scenario.invokers.map((group) => group.cores));
  const scale = { cores, timeScale: 1, workScale: 1, maxThreads: Math.ceil(cores) };
  const deployed = new Map(
    [...new Set(plan.calls.map(({ spec }) => spec))].map((spec) => [
      spec,
      { ...spec, name: deployedName(spec.name, homeSeed) },
    ]),
  );
  await deployActions(cluster.api, deployed.values(), scale);
  const { records } = await fire(
    cluster,
    { ...plan, calls: plan.calls.map((call) => ({ ...call, spec: deployed.get(call.spec)! })) },
    { timeScale: 1, patienceMs: PATIENCE_MS },
    () => {},
  );
  const completed = records.filter((record) => record.outcome === 'completed');
  // Leaving such calls out would flatter the policy that lost them.
  const bad = records.find((record) => record.outcome !== 'completed');
  if (bad) {
    const count = `${records.length - completed.length} of ${records.length} calls`;
    throw new InputError(`${count} did not complete; the first was ${bad.outcome}: ${bad.reason}`);
  }
  await observer.awaitInvokersOf(completed.map(({ activationId }) => activationId!));
  const calls = completed.map((record, index): RealCall => {
    const { arrivedMs, fctMs, waitMs, initMs, cold } = record;
    const callId = record.activationId!;
    const outcome = observer.outcomes.get(callId);
    const { spec, factor, qos } = plan.calls[index]!;
    const wishes = { deadlineMs: spec.deadlineMs, deadlineFactor: qos && QOS_FACTORS[qos] };
    return {
      ...{ callId, functionName: spec.name, arrivedMs, fctMs, waitMs, initMs, cold },
      runFactor: factor,
      deadlineMs: trueDeadlineMs(spec, wishes),
      invoker: observer.invokers.get(callId)!,
      heldMs: outcome?.waitedMs ?? 0,
      fallback: outcome?.fallback ?? null,
      guessedCold: outcome?.guessedCold ?? null,
    };
  });
  // Fallbacks that the guard caused are the policy's own doing, so they do not invalidate the run.
  const unasked = calls.filter(({ fallback }) => fallback !== null && fallback !== 'guard');
  if (unasked.length > calls.length / 2) {
    throw new InputError(`OpenWhisk placed most calls by itself (${unasked[0]!.fallback})`);
  }
  // Each episode has new names, which would otherwise pile up in the testbed's database.
  for (const spec of deployed.values()) await cluster.api.deleteAction(actionPath(spec));
  return calls;
}
