import type { PlaceCommand } from '../core/scheduling/commands';
import type { PolicyDefinition } from '../core/policies/policy';
import {
  TRAJECTORY_VERSION,
  type DecisionRecord,
  type OutcomeRecord,
} from '../core/protocol/trajectory-format';
import type { TrackedCall } from '../core/view/tracked-call';

export function decisionLine(command: PlaceCommand, policy: PolicyDefinition): string {
  return decisionPieces(command, policy).join('');
}

/** A decision's line. The middle is ASCII and most of it, so that it can be copied without a scan. */
export function decisionPieces(
  command: PlaceCommand,
  policy: PolicyDefinition,
): [start: string, ascii: string, end: string] {
  const start = `${JSON.stringify(recordOf(command, policy)).slice(0, -1)},"features":`;
  const { features } = command.scoring;
  if (!features) return [start, 'null', '}'];
  const { buffer, byteOffset, byteLength } = features;
  return [`${start}"`, Buffer.from(buffer, byteOffset, byteLength).toString('base64'), '"}'];
}

function recordOf(
  command: PlaceCommand,
  policy: PolicyDefinition,
): Omit<DecisionRecord, 'features'> {
  const { arrival, request, scoring, ranked } = command;
  return {
    v: TRAJECTORY_VERSION,
    type: 'decision',
    atMs: request.nowMs,
    callId: arrival.callId,
    controller: arrival.controller,
    action: arrival.action.name,
    shadow: arrival.shadow ?? false,
    policy: policy.name,
    model: policy.model?.sha256 ?? null,
    featureSet: policy.model?.featureSet ?? null,
    candidates: request.candidates.map(({ id }) => id),
    scores: Array.isArray(scoring.scores)
      ? (scoring.scores as number[])
      : Array.from(scoring.scores),
    ranked: ranked as number[],
    exploration: scoring.draw?.share ?? 0,
    probability: scoring.draw?.probability ?? 1,
  };
}

export function outcomeLine(call: Readonly<TrackedCall>): string {
  const { timing } = call;
  const record: OutcomeRecord = {
    v: TRAJECTORY_VERSION,
    type: 'outcome',
    callId: call.callId,
    action: call.action.name,
    invoker: call.invokerId,
    fallback: call.fallback,
    waitedMs: call.waitedMs,
    placedAtMs: call.placedAtMs,
    completedAtMs: call.completedAtMs!,
    outcome: call.acknowledgement!,
    guessedCold: call.guessedCold,
    reportedCold: call.isReportedCold || undefined,
    timing: timing
      ? {
          invoker: timing.invoker,
          waitMs: timing.waitMs,
          initMs: timing.initMs,
          runMs: timing.runMs,
          statusCode: timing.statusCode,
        }
      : null,
  };
  return JSON.stringify(record);
}
