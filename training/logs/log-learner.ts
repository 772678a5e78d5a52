import type { FeatureSet } from '../../core/policies/feature-set';
import type { Scorer } from '../../core/policies/network';
import { Random } from '../../lib/random';
import { AdamW } from '../network/adam-w';
import { exportModel } from '../network/export-model';
import type { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import { batchOf } from '../ppo/batch';
import { policyLoss } from '../ppo/ppo';
import type { TrainedModel } from '../runner/algorithm';
import { fctMsOf } from './advantages';
import { readRecords } from './read-records';
import { examplesOf, type Example } from './samples';
import { stretchesOf } from './segments';
import { Usage } from './usage';

const PPO = {
  epochs: 4,
  clip: 0.2,
  learningRate: 0.001,
  minibatchDecisions: 256,
};
/** No further epoch begins once the policy has moved this far, in nats. */
const ENOUGH_DIVERGENCE = 0.05;

type Diagnostics = Record<'policyLoss' | 'entropy' | 'divergence' | 'clippedShare', number>;

export interface Lesson {
  readonly usage: Usage;
  /** Of all the calls in the logs. NaN if there are none. */
  readonly meanFctMs: number;
  /** Of the last epoch. Undefined if no decision was usable. */
  readonly update: Diagnostics | undefined;
}

/** PPO-clip on trajectory logs, which it reads once for each epoch and never holds whole. */
export class LogLearner {
  readonly optimiser: AdamW;

  private constructor(
    private readonly featureSet: FeatureSet,
    private readonly actor: TrainableNetwork,
  ) {
    this.optimiser = new AdamW(this.parameters, { ...PPO, weightDecay: 0 });
  }

  static async create({
    featureSet,
    mlp,
  }: {
    featureSet: FeatureSet;
    mlp: Mlp;
  }): Promise<LogLearner> {
    return new LogLearner(featureSet, await TrainableNetwork.create(mlp));
  }

  get parameters(): Float32Array {
    return this.actor.mlp.parameters;
  }

  /** One update. The clip keeps the network near what it was before, not near the logs' policy. */
  async learn(files: readonly string[], seed: number): Promise<Lesson> {
    const random = new Random(seed, 'minibatches');
    const base = await this.actor.frozen();
    const first = await this.runEpoch(files, base, random);
    let { update } = first;
    for (let epoch = 1; epoch < PPO.epochs && !first.usage.isTooFar; epoch++) {
      if (!update || update.divergence > ENOUGH_DIVERGENCE) break;
      ({ update } = await this.runEpoch(files, base, random));
    }
    return { ...first, update };
  }

  model(episodes: number, facts: readonly string[] = []): TrainedModel {
    const { featureSet, actor } = this;
    const sizes = [actor.mlp.inputCount, ...actor.mlp.layers.map(({ biases }) => biases.shape[0])];
    return {
      onnx: exportModel(featureSet, actor.mlp),
      parameters: this.parameters.length,
      episodes,
      facts: [
        `Inputs: \`${featureSet.name}\``,
        `Network: ${sizes.join('-')} with tanh`,
        `Update: PPO-clip, up to ${PPO.epochs} epochs, clip ${PPO.clip}, on the calls in flight`,
        ...facts,
      ],
    };
  }

  private async runEpoch(files: readonly string[], base: Scorer, random: Random): Promise<Lesson> {
    const usage = new Usage();
    const totals: Diagnostics = { policyLoss: 0, entropy: 0, divergence: 0, clippedShare: 0 };
    const ended = { calls: 0, fctMs: 0 };
    for await (const stretch of stretchesOf(readRecords(files, usage), usage)) {
      ended.calls += stretch.length;
      for (const { outcome } of stretch) ended.fctMs += fctMsOf(outcome);
      const examples = await examplesOf(
        stretch,
        { featureSet: this.featureSet, scorer: base },
        usage,
      );
      for (const minibatch of deal(examples, random)) await this.step(minibatch, totals);
    }
    for (const name of Object.keys(totals) as (keyof Diagnostics)[]) totals[name] /= usage.usable;
    const update = usage.usable > 0 ? totals : undefined;
    return { usage, meanFctMs: ended.fctMs / ended.calls, update };
  }

  private async step(examples: readonly Example[], totals: Diagnostics): Promise<void> {
    const batch = batchOf(examples.map(({ decision }) => decision));
    const outputs = await this.actor.score(batch.features, batch.rows);
    const advantages = examples.map(({ advantage }) => advantage);
    const loss = policyLoss(batch, outputs, advantages, PPO.clip);
    this.optimiser.descend(await this.actor.gradient(batch.features, loss.gradient));
    totals.policyLoss += examples.length * loss.loss;
    for (const name of ['entropy', 'divergence', 'clippedShare'] as const) {
      totals[name] += examples.length * loss[name];
    }
  }
}

function deal(examples: readonly Example[], random: Random): Example[][] {
  const length = Math.ceil(examples.length / PPO.minibatchDecisions);
  const hands = Array.from({ length }, (): Example[] => []);
  for (const example of examples) hands[random.index(length)]!.push(example);
  return hands.filter((hand) => hand.length > 0);
}
