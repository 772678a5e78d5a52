import type { FeatureSet } from '../../core/policies/feature-set';
import type { Scorer } from '../../core/policies/network';
import type { DecisionRecord, OutcomeRecord } from '../../core/protocol/trajectory-format';
import { logSumExp } from '../../lib/softmax';
import { batchOf } from '../ppo/batch';
import type { Decision } from '../ppo/exploring-policy';
import { loggedAdvantages } from './advantages';
import type { LoggedCall } from './segments';
import type { LeftOutReason, Usage } from './usage';

/** Past this many nats, what the logged network tried says little of what ours would. */
const MAX_DIVERGENCE = 0.5;
/** Against what a draw weighs in the model's own logs. One rare choice must not decide a step. */
const MAX_RELATIVE_WEIGHT = 5;

export interface Example {
  /** Its `logProbability` is under the network that training started from. */
  readonly decision: Decision;
  /** Times its importance weight. */
  readonly advantage: number;
}

/** The decisions of a stretch that `base` can learn from. `usage` hears of each. */
export async function examplesOf(
  stretch: readonly LoggedCall[],
  base: { featureSet: FeatureSet; scorer: Scorer },
  usage: Usage,
): Promise<Example[]> {
  const sound: { record: DecisionRecord; decision: Decision }[] = [];
  for (const { decision: record, outcome } of stretch) {
    if (!record) continue;
    const reason = objectionTo(record, outcome, base.featureSet);
    const decision = reason ? undefined : decisionOf(record, base.featureSet);
    if (decision) sound.push({ record, decision });
    else usage.leaveOut(reason ?? 'damaged');
  }
  if (sound.length === 0) return [];

  const batch = batchOf(sound.map(({ decision }) => decision));
  const outputs = await base.scorer.score(batch.features, batch.rows);
  const width = outputs.length / batch.rows;
  const advantages = loggedAdvantages(batch.decisions, stretch);
  return sound.flatMap(({ record, decision }, index) => {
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

function objectionTo(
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

function decisionOf(record: DecisionRecord, { featureNames }: FeatureSet): Decision | undefined {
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
