import { NO_INVOKER } from '../../core/episodes/call-result';
import type { RealCall, RealRun } from '../../core/episodes/real-run';
import { QOS_FACTORS } from '../../core/protocol/wishes';
import { InputError } from '../../lib/input-error';
import type { Scenario } from '../../workloads/scenario';
import { warmRunMsOf } from '../../workloads/warm-run';
import { trueDeadlineMs } from '../../workloads/workload';
import { actionPath, deployActions, timeoutMsOf } from '../replay/benchmark-actions';
import type { CallRecord } from '../replay/call-record';
import type { Plan } from '../replay/plan';
import { fire, type ClusterClients } from '../replay/replay';
import { outcomeOf, type CallOutcome } from './call-outcome';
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

export type PlayedCalls = Pick<RealRun, 'calls' | 'warmUpCalls'>;

/**
 * Sends an episode's calls at the scenario's own scale. Throws if the run is no valid measurement
 * of the policy.
 */
export async function runLiveEpisode(
  cluster: ClusterClients,
  { scenario, plan, homeSeed }: LiveEpisode,
  observer: RunObserver,
): Promise<PlayedCalls> {
  const cores = Math.max(...scenario.invokers.map((group) => group.cores));
  const scale = { cores, timeScale: 1, workScale: 1, maxThreads: Math.ceil(cores) };
  const deployed = new Map(
    [...new Set(plan.calls.map(({ spec }) => spec))].map((spec) => [
      spec,
      { ...spec, name: deployedName(spec.name, homeSeed) },
    ]),
  );
  await deployActions(cluster.api, deployed.values(), scale);
  const startedAtMs = Date.now();
  const { records, activations } = await fire(
    cluster,
    { ...plan, calls: plan.calls.map((call) => ({ ...call, spec: deployed.get(call.spec)! })) },
    { timeScale: 1, patienceMs: PATIENCE_MS },
    () => {},
  );
  const outcomes = records.map((record, index) => {
    const { spec, factor } = plan.calls[index]!;
    return outcomeOf(record, {
      activation: activations.get(record.activationId ?? ''),
      hasRun: observer.hasRun(record.activationId ?? ''),
      sentAtMs: startedAtMs + record.arrivedMs + record.lateMs,
      warmRunMs: warmRunMsOf(spec, scenario.invokers, factor),
      timeoutMs: timeoutMsOf(spec, scale),
    });
  });
  checkOutcomes(records, outcomes);
  const completed = records.filter((record) => record.outcome === 'completed');
  await observer.awaitInvokersOf(completed.map(({ activationId }) => activationId!));
  const all = records.map((record, index): RealCall => {
    const callId = record.activationId ?? `refused-${index}`;
    const seen = observer.outcomes.get(callId);
    const { spec, factor, qos } = plan.calls[index]!;
    const wishes = { deadlineMs: spec.deadlineMs, deadlineFactor: qos && QOS_FACTORS[qos] };
    return {
      callId,
      functionName: spec.name,
      arrivedMs: record.arrivedMs - plan.warmUpMs,
      ...outcomes[index]!,
      ...(seen?.reportedCold && { cold: true }),
      runFactor: factor,
      deadlineMs: trueDeadlineMs(spec, wishes),
      invoker: observer.invokers.get(callId) ?? NO_INVOKER,
      heldMs: seen?.waitedMs ?? 0,
      fallback: seen?.fallback ?? null,
      guessedCold: seen?.guessedCold ?? null,
    };
  });
  // Fallbacks that the guard caused are the policy's own doing, so they do not invalidate the run.
  const unasked = all.filter(({ fallback }) => fallback !== null && fallback !== 'guard');
  if (unasked.length > all.length / 2) {
    throw new InputError(`OpenWhisk placed most calls by itself (${unasked[0]!.fallback})`);
  }
  // Each episode has new names, which would otherwise pile up in the testbed's database.
  for (const spec of deployed.values()) await cluster.api.deleteAction(actionPath(spec));
  const calls = all.filter(({ arrivedMs }) => arrivedMs >= 0);
  const warmUpCalls = all.filter(({ arrivedMs }) => arrivedMs < 0);
  return plan.warmUpMs > 0 ? { warmUpCalls, calls } : { calls };
}

/** Throws if the testbed is broken. That no call ran is taken as a sign of it too. */
function checkOutcomes(
  records: readonly CallRecord[],
  outcomes: readonly (CallOutcome | undefined)[],
): void {
  const noneRan = outcomes.every((outcome) => !outcome || outcome.failure);
  const bad = records.flatMap((record, index) =>
    record.outcome !== 'completed' && (noneRan || !outcomes[index]) ? record : [],
  );
  if (!bad[0]) return;
  const count = `${bad.length} of ${records.length} calls`;
  throw new InputError(
    `${count} did not complete; the first was ${bad[0].outcome}: ${bad[0].reason}`,
  );
}
