// Frozen copies, field by field, so that a module can neither change our state nor rely on it.
import type { Container } from '../../core/openwhisk/container-pool';
import type { PlacementRequest } from '../../core/policies/policy';
import type { Action } from '../../core/protocol/controller-messages';
import type { FunctionDemand } from '../../core/view/function-demands';
import { completionMsOf, type TrackedCall } from '../../core/view/tracked-call';
import type { InvokerState } from '../../core/view/invoker-state';
import type * as Plain from './policy-contract';

/** One sample serves many decisions, so it is copied once. */
const plainSamples = new WeakMap<InvokerState, { samples: number; plain: Plain.Sample }>();

export function plainAction(action: Action): Plain.Action {
  const { name, caller, memoryMb, timeoutMs, maxConcurrent } = action;
  return Object.freeze({ name, caller, memoryMb, timeoutMs, maxConcurrent });
}

export function plainRequest(
  { callId, action, profile, candidates, holding, nowMs }: PlacementRequest,
  readsSamples: boolean,
): Plain.PlacementRequest {
  const plainCandidates = candidates.map((invoker) =>
    Object.freeze({
      id: invoker.id,
      memoryMb: invoker.memoryMb,
      unreservedMb: invoker.unreservedMb,
      callsInFlight: invoker.callsInFlight,
      warmSlots: invoker.warmSlots(action),
      hasRoom: invoker.hasRoomFor(action),
      sample: readsSamples ? plainSample(invoker, nowMs) : null,
    }),
  );
  return Object.freeze({
    callId,
    nowMs,
    action: plainAction(action),
    profile: Object.freeze({
      runMs: profile?.runCalls ? profile.runMs : null,
      startMs: profile?.startCalls ? profile.startMs : null,
    }),
    candidates: Object.freeze(plainCandidates),
    holding: holding ? Object.freeze({ ...holding }) : null,
  });
}

export function plainDemand(demand: FunctionDemand, nowMs: number): Plain.Demand {
  return Object.freeze({
    runMs: demand.runMs.value,
    startMs: demand.startMs.value,
    threads: demand.threads,
    callsPerMs: demand.callsPerMs(nowMs),
    containers: demand.containers,
    lastInvoker: demand.lastInvokerId ?? null,
  });
}

export function plainContainer(container: Readonly<Container>): Plain.ContainerFacts {
  const { action, activeCalls, lastUsedMs } = container;
  return Object.freeze({ action: plainAction(action), isBusy: activeCalls > 0, lastUsedMs });
}

export function plainCall(call: Readonly<TrackedCall>): Plain.CompletedCall {
  const { timing } = call;
  const seemsCold = timing ? timing.initMs > 0 : (call.wasColdByAck ?? call.guessedCold);
  return Object.freeze({
    callId: call.callId,
    action: plainAction(call.action),
    invoker: call.invokerId,
    completedAtMs: call.completedAtMs!,
    completionMs: completionMsOf(call),
    heldMs: call.waitedMs,
    cold: call.isReportedCold || seemsCold,
    runMs: timing?.runMs ?? null,
    failed: call.acknowledgement !== 'ok',
  });
}

function plainSample(invoker: InvokerState, nowMs: number): Plain.Sample | null {
  const sample = invoker.freshSample(nowMs);
  if (!sample) return null;
  const known = plainSamples.get(invoker);
  if (known?.samples === invoker.samples) return known.plain;
  const { intervalMs, cores, memoryTotalBytes, cpuPressure } = sample;
  const metrics = Object.freeze({ ...sample.metrics });
  const missing = Object.freeze([...sample.missing]);
  const plain = Object.freeze({
    intervalMs,
    cores,
    memoryTotalBytes,
    cpuPressure,
    metrics,
    missing,
  });
  plainSamples.set(invoker, { samples: invoker.samples, plain });
  return plain;
}
