// PPO-clip (FaaSRank's algorithm 1), for every preset and place that trains a placement network.
// They differ only in `PpoSettings` and in where their `Experience` comes from.
import { logSumExp } from '../../lib/softmax';
import { AdamW, type AdamWSettings } from '../network/adam-w';
import type { TrainableNetwork } from '../network/trainable-network';
import type { Batch, Minibatch } from './batch';

export interface PpoSettings extends AdamWSettings {
  /** The passes over the experience in one update. */
  readonly epochs: number;
  /** How far a choice's probability ratio may move from 1 before its gradient is cut off. */
  readonly clip: number;
  /** If given, the learning rate is half after this many updates, a third after twice as many. */
  readonly halvingUpdates?: number;
  /** If given, no further epoch begins once the KL divergence exceeds this many nats. */
  readonly targetDivergence?: number;
}

/** What one update learns from. A `Key` is a minibatch, or names one that other processes hold. */
export interface Experience<Key> {
  /** This is called once for each epoch. */
  minibatches(): Iterable<Key> | AsyncIterable<Key>;
  /** One gradient for each part of the minibatch, at the actor's present weights. */
  policyGradients(minibatch: Key): Promise<PolicyGradient[]>;
  /** This is needed only with a critic. */
  valueGradient?(minibatch: Key): Promise<Loss>;
  /** Lets the first epoch find that the experience is not worth a second. */
  isUnfit?(): boolean;
}

export interface Loss {
  /** The mean over the decisions. */
  readonly loss: number;
  /** By each output, from a `...Loss` function; by each weight, from a `...Gradient` function. */
  readonly gradient: Float32Array;
}

export interface PolicyDiagnostics {
  readonly entropy: number;
  /** An estimate of the KL divergence from the policy that made the decisions. */
  readonly divergence: number;
  /** The share of the decisions whose gradient the clip cut off. */
  readonly clippedShare: number;
}

export interface PolicyGradient extends Loss, PolicyDiagnostics {
  /** How much this part counts in the epoch's diagnostics, if parts do not count alike. */
  readonly weight?: number;
}

/** Means over the last epoch, but for `valueLoss`, which is of its last minibatch. */
export interface UpdateDiagnostics extends PolicyDiagnostics {
  readonly policyLoss: number;
  readonly valueLoss?: number;
}

/** Changes the weights that it is given in place. */
export class Ppo {
  readonly actorOptimiser: AdamW;
  readonly criticOptimiser: AdamW | undefined;

  constructor(
    private readonly settings: PpoSettings,
    actorParameters: Float32Array,
    criticParameters?: Float32Array,
  ) {
    this.actorOptimiser = new AdamW(actorParameters, settings);
    this.criticOptimiser = criticParameters && new AdamW(criticParameters, settings);
  }

  async update<Key>(experience: Experience<Key>, earlierUpdates = 0): Promise<UpdateDiagnostics> {
    const { epochs, halvingUpdates = Infinity, targetDivergence = Infinity } = this.settings;
    const rateFactor = 1 / (1 + earlierUpdates / halvingUpdates);

    for (let epoch = 1; ; epoch++) {
      const totals = new EpochTotals();
      for await (const minibatch of experience.minibatches()) {
        const parts = await experience.policyGradients(minibatch);
        if (parts.length === 0) continue;
        this.actorOptimiser.step(meanGradient(parts), rateFactor);
        for (const part of parts) totals.add(part);

        if (this.criticOptimiser && experience.valueGradient) {
          const { loss, gradient } = await experience.valueGradient(minibatch);
          this.criticOptimiser.step(gradient, rateFactor);
          totals.valueLoss = loss;
        }
      }
      const diagnostics = totals.means();
      const hasMovedEnough = diagnostics.divergence > targetDivergence;
      if (epoch >= epochs || hasMovedEnough || experience.isUnfit?.()) return diagnostics;
    }
  }
}

/** The gradient of the policy's loss by each of the actor's weights. */
export async function policyGradient(
  actor: TrainableNetwork,
  { batch, advantages }: Minibatch,
  clip: number,
): Promise<PolicyGradient> {
  const loss = policyLoss(batch, await actor.score(batch.features, batch.rows), advantages, clip);
  return { ...loss, gradient: await actor.gradient(batch.features, loss.gradient) };
}

/** The gradient of the value loss by each of the critic's weights. */
export async function valueGradient(
  critic: TrainableNetwork,
  batch: Batch,
  returns: ArrayLike<number>,
): Promise<Loss> {
  const loss = valueLoss(batch, await critic.score(batch.features, batch.rows), returns);
  return { ...loss, gradient: await critic.gradient(batch.features, loss.gradient) };
}

/** The negative of PPO's clipped surrogate objective (FaaSRank's equations 10 and 11). */
export function policyLoss(
  batch: Batch,
  outputs: ArrayLike<number>,
  advantages: ArrayLike<number>,
  clip: number,
): Loss & PolicyDiagnostics {
  const weight = 1 / batch.decisions.length;
  const width = outputs.length / batch.rows;
  const gradient = new Float32Array(outputs.length);
  const totals = { loss: 0, entropy: 0, divergence: 0, clippedShare: 0 };
  batch.decisions.forEach(({ kind, candidates, choice, logProbability }, index) => {
    const first = batch.firstRows[index]! * width;
    // In a decision on holding, going has the logit 0 and waiting has the row's second output.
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
      const derivative = byLogProbability * ((option === choice ? 1 : 0) - probability);
      totals.entropy -= weight * probability * (logits[option]! - logTotal);
      if (kind === 'place') gradient[first + option * width] = derivative;
      else if (option === 1) gradient[first + 1] = derivative;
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

/**
 * The parts count alike, whatever their sizes. Each is one workload's, and workloads with holding
 * have so many more decisions that they would otherwise dominate.
 */
function meanGradient(parts: readonly Loss[]): Float32Array {
  const total = new Float32Array(parts[0]!.gradient.length);
  for (const { gradient } of parts) {
    for (let index = 0; index < total.length; index++) {
      total[index]! += gradient[index]! / parts.length;
    }
  }
  return total;
}

class EpochTotals {
  valueLoss: number | undefined;
  private readonly sums = { weight: 0, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 };

  add(part: PolicyGradient): void {
    const { weight = 1 } = part;
    this.sums.weight += weight;
    for (const name of ['loss', 'entropy', 'divergence', 'clippedShare'] as const) {
      this.sums[name] += weight * part[name];
    }
  }

  means(): UpdateDiagnostics {
    const { weight, loss, entropy, divergence, clippedShare } = this.sums;
    return {
      policyLoss: loss / weight,
      valueLoss: this.valueLoss,
      entropy: entropy / weight,
      divergence: divergence / weight,
      clippedShare: clippedShare / weight,
    };
  }
}
