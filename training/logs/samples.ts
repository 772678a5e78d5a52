import type { FeatureSet } from '../../core/policies/feature-set';
import type { Scorer } from '../../core/policies/network';
import type { DecisionRecord, OutcomeRecord } from '../../core/protocol/trajectory-format';
import { logSumExp } from '../../lib/softmax';
import { batchOf, type Sample } from '../ppo/batch';
import type { SampledDecision } from '../ppo/exploring-policy';
import { loggedAdvantages } from './advantages';
import type { LoggedCall } from './segments';
import type { LeftOutReason, Usage } from './usage';

/** Beyond this KL divergence, in nats, the logged network's choices say little about ours. */
const MAX_DIVERGENCE = 0.5;
/**
 * Caps an importance weight, as a multiple of what an explored choice weighs in the model's own
 * logs, so that one rare choice cannot decide an update.
 */
const MAX_RELATIVE_WEIGHT = 5;

/**
 * The decisions of a segment that `base`, the network before this update, can learn from. Each has
 * its `logProbability` under that network, and its advantage multiplied by its importance weight.
 * Every decision is counted in `usage`, whether it is used or not.
 */
export async function samplesOf(
  segment: readonly LoggedCall[],
  base: { featureSet: FeatureSet; scorer: Scorer },
  usage: Usage,
): Promise<Sample[]> {
  const valid: { record: DecisionRecord; decision: SampledDecision }[] = [];
  for (const { decision: record, outcome } of segment) {
    if (!record) continue;
    const reason = reasonToLeaveOut(record, outcome, base.featureSet);
    const decision = reason ? undefined : decisionOf(record, base.featureSet);
    if (decision) valid.push({ record, decision });
    else usage.leaveOut(reason ?? 'damaged');
  }
  if (valid.length === 0) return [];

  const batch = batchOf(valid.map(({ decision }) => decision));
  const outputs = await base.scorer.score(batch.features, batch.rows);
  const width = outputs.length / batch.rows;
  const advantages = loggedAdvantages(batch.decisions, segment);
  return valid.flatMap(({ record, decision }, index) => {
    const first = batch.firstRows[index]!;
    const ours = logSoftmax(record.scores.map((_, row) => outputs[(first + row) * width]!));
    const divergence = logSoftmax(record.scores).reduce(
      (total, logged, row) => total + Math.exp(logged) * (logged - ours[row]!),
      0,
    );
    usage.noteDivergence(divergence);
    if (!(divergence <= MAX_DIVERGENCE)) {
      usage.leaveOut('too-far');
      return [];
    }
    const logProbability = ours[decision.choice]!;
    const weight = Math.min(
      MAX_RELATIVE_WEIGHT / record.exploration,
      Math.exp(logProbability) / record.probability,
    );
    usage.use(weight, record.exploration);
    return { decision: { ...decision, logProbability }, advantage: weight * advantages[index]! };
  });
}

function reasonToLeaveOut(
  decision: DecisionRecord,
  outcome: OutcomeRecord,
  featureSet: FeatureSet,
): LeftOutReason | undefined {
  if (decision.shadow) return 'shadow';
  if (outcome.fallback !== null) return 'fallback';
  if (outcome.invoker !== decision.ranked[0]) return 'overridden';
  // Such a call ends early, which would pass for a good choice.
  if (outcome.outcome === 'system-error') return 'system-error';
  if (decision.featureSet !== featureSet.name) return 'other-inputs';
  if (decision.exploration === 0) return 'not-explored';
  return decision.candidates.length < 2 ? 'no-choice' : undefined;
}

function decisionOf(
  record: DecisionRecord,
  { featureNames }: FeatureSet,
): SampledDecision | undefined {
  const { callId, atMs, scores, probability } = record;
  const candidates = record.candidates.length;
  const choice = record.candidates.indexOf(record.ranked[0]!);
  const bytes = new Uint8Array(Buffer.from(record.features ?? '', 'base64'));
  const expectedBytes = candidates * featureNames.length * Float32Array.BYTES_PER_ELEMENT;
  if (choice < 0 || scores.length !== candidates || bytes.length !== expectedBytes)
    return undefined;
  const features = new Float32Array(bytes.buffer);
  if (!features.every(Number.isFinite)) return undefined;
  const logProbability = Math.log(probability);
  return { callId, atMs, kind: 'place', features, candidates, choice, logProbability };
}

function logSoftmax(scores: readonly number[]): number[] {
  const logTotal = logSumExp(scores);
  return scores.map((score) => score - logTotal);
}
