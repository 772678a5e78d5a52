import { InputError } from '../../core/input-error';
import { QOS_FACTORS } from '../../core/protocol/wishes';
import type { RealCall } from '../../core/real-run';
import type { Scenario } from '../../workloads/scenario';
import { trueDeadlineMs } from '../../workloads/workload';
import { deployActions } from '../replay/benchmark-actions';
import type { Plan } from '../replay/plan';
import { fire, type Cluster } from '../replay/replay';
import type { Witness } from './witness';

/** Past OpenWhisk's forced ack. */
const PATIENCE_MS = 200_000;

/** Fires a workload at the scenario's own scale. Throws unless it measured the policy. */
export async function play(
  cluster: Cluster,
  { scenario, plan }: { scenario: Scenario; plan: Plan },
  witness: Witness,
): Promise<RealCall[]> {
  const cores = Math.max(...scenario.invokers.map((group) => group.cores));
  const scale = { cores, timeScale: 1, workScale: 1, maxThreads: Math.ceil(cores) };
  await deployActions(cluster.api, new Set(plan.calls.map(({ spec }) => spec)), scale);
  const { records } = await fire(
    cluster,
    plan,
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
  await witness.hearOf(completed.map(({ activationId }) => activationId!));
  const calls = completed.map((record, index): RealCall => {
    const { functionName, arrivedMs, fctMs, waitMs, initMs, cold } = record;
    const callId = record.activationId!;
    const outcome = witness.outcomes.get(callId);
    const { spec, factor, qos } = plan.calls[index]!;
    const wishes = { deadlineMs: spec.deadlineMs, deadlineFactor: qos && QOS_FACTORS[qos] };
    return {
      ...{ callId, functionName, arrivedMs, fctMs, waitMs, initMs, cold },
      runFactor: factor,
      deadlineMs: trueDeadlineMs(spec, wishes),
      invoker: witness.invokers.get(callId)!,
      heldMs: outcome?.waitedMs ?? 0,
      fallback: outcome?.fallback ?? null,
      guessedCold: outcome?.guessedCold ?? null,
    };
  });
  // A policy that trips the guard has earned its fallbacks.
  const unasked = calls.filter(({ fallback }) => fallback !== null && fallback !== 'guard');
  if (unasked.length > calls.length / 2) {
    throw new InputError(`OpenWhisk placed most calls by itself (${unasked[0]!.fallback})`);
  }
  return calls;
}
