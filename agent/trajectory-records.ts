import type { PlaceCommand } from '../core/scheduling/commands';
import type { PolicyDefinition } from '../core/policies/policy';
import {
  TRAJECTORY_VERSION,
  type DecisionRecord,
  type OutcomeRecord,
} from '../core/protocol/trajectory-format';
import type { TrackedCall } from '../core/view/tracked-call';

export function decisionLine(command: PlaceCommand, policy: PolicyDefinition): string {
  return decisionStart(command, policy) + decisionEnd(command);
}

/** All of a decision's line up to its features. */
export function decisionStart(command: PlaceCommand, policy: PolicyDefinition): string {
  const { arrival, request, scoring, ranked } = command;
  const record: Omit<DecisionRecord, 'features'> = {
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
  return JSON.stringify(record).slice(0, -1);
}

/** It is ASCII. Base64 needs no escaping, so it bypasses JSON.stringify, which would scan it slowly. */
export function decisionEnd({ scoring }: PlaceCommand): string {
  return `,"features":${jsonOf(scoring.features)}}`;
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

function jsonOf(features: Float32Array | undefined): string {
  if (!features) return 'null';
  const { buffer, byteOffset, byteLength } = features;
  return `"${Buffer.from(buffer, byteOffset, byteLength).toString('base64')}"`;
}
