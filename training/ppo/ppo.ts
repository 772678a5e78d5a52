import { logSumExp } from '../../lib/softmax';
import type { Batch } from './batch';

export interface Loss {
  /** The mean over decisions. */
  readonly loss: number;
  /** Its derivative by each output. */
  readonly gradient: Float32Array;
}

export interface PolicyLoss extends Loss {
  readonly entropy: number;
  /** An estimate of the KL divergence from the policy that made the decisions. */
  readonly divergence: number;
  readonly clippedShare: number;
}

/** Minus PPO-clip's surrogate advantage (FaaSRank's equations 10 and 11). */
export function policyLoss(
  batch: Batch,
  outputs: ArrayLike<number>,
  advantages: ArrayLike<number>,
  clip: number,
): PolicyLoss {
  const weight = 1 / batch.decisions.length;
  const width = outputs.length / batch.rows;
  const gradient = new Float32Array(outputs.length);
  const totals = { loss: 0, entropy: 0, divergence: 0, clippedShare: 0 };
  batch.decisions.forEach(({ kind, candidates, choice, logProbability }, index) => {
    const first = batch.firstRows[index]! * width;
    // To go has the logit 0, and to wait the row's second output.
    const logits = kind === 'hold' ? [0, outputs[first + 1]!] : [];
    if (kind === 'place') {
      for (let row = 0; row < candidates; row++) logits.push(outputs[first + row * width]!);
    }
    const advantage = advantages[index]!;
    const logTotal = logSumExp(logits);
    const logRatio = logits[choice]! - logTotal - logProbability;
    const ratio = Math.exp(logRatio);
    const ceiling = advantage * (advantage >= 0 ? 1 + clip : 1 - clip);
    const isClipped = ratio * advantage > ceiling;
    totals.loss -= weight * (isClipped ? ceiling : ratio * advantage);
    totals.divergence += weight * (ratio - 1 - logRatio);
    if (isClipped) totals.clippedShare += weight;
    const byLogProbability = isClipped ? 0 : -weight * ratio * advantage;
    for (let option = 0; option < logits.length; option++) {
      const probability = Math.exp(logits[option]! - logTotal);
      const slope = byLogProbability * ((option === choice ? 1 : 0) - probability);
      totals.entropy -= weight * probability * (logits[option]! - logTotal);
      if (kind === 'place') gradient[first + option * width] = slope;
      else if (option === 1) gradient[first + 1] = slope;
    }
  });
  return { ...totals, gradient };
}

/** A decision's baseline is the mean of the critic's values for its candidates (equation 5). */
export function baselinesOf(batch: Batch, values: ArrayLike<number>): Float64Array {
  return Float64Array.from(batch.decisions, ({ candidates }, index) => {
    const start = batch.firstRows[index]!;
    let total = 0;
    for (let row = start; row < start + candidates; row++) total += values[row]!;
    return total / candidates;
  });
}

/** The mean squared error of the baselines (equation 7). */
export function valueLoss(
  batch: Batch,
  values: ArrayLike<number>,
  returns: ArrayLike<number>,
): Loss {
  const weight = 1 / batch.decisions.length;
  const gradient = new Float32Array(batch.rows);
  let loss = 0;
  baselinesOf(batch, values).forEach((baseline, index) => {
    const error = baseline - returns[index]!;
    const start = batch.firstRows[index]!;
    const end = batch.firstRows[index + 1]!;
    loss += weight * error * error;
    gradient.fill((2 * weight * error) / (end - start), start, end);
  });
  return { loss, gradient };
}
