import type { FeatureSet } from '../../core/policies/feature-set';
import type { Scorer } from '../../core/policies/network';
import { Random } from '../../lib/random';
import { exportModel } from '../network/export-model';
import type { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import { shuffleIntoMinibatches, type Minibatch } from '../ppo/batch';
import { policyGradient, Ppo, type UpdateDiagnostics } from '../ppo/ppo';
import { LOGS_PPO } from '../presets';
import type { TrainedModel } from '../runner/algorithm';
import { fctMsOf } from './advantages';
import { readRecords } from './read-records';
import { samplesOf } from './samples';
import { segmentsOf } from './segments';
import { Usage } from './usage';

const MINIBATCH_DECISIONS = 256;

export interface LogUpdate {
  readonly usage: Usage;
  /** The mean over all the calls in the logs, or NaN if there are none. */
  readonly meanFctMs: number;
  /** This is undefined if no decision was usable. */
  readonly update: UpdateDiagnostics | undefined;
}

/** What one epoch has read. */
interface Pass {
  readonly usage: Usage;
  calls: number;
  totalFctMs: number;
}

/** PPO on trajectory logs. It reads them again for each epoch, and never holds them whole. */
export class LogLearner {
  readonly ppo: Ppo;

  static async create(start: { featureSet: FeatureSet; mlp: Mlp }): Promise<LogLearner> {
    return new LogLearner(start.featureSet, await TrainableNetwork.create(start.mlp));
  }

  private constructor(
    private readonly featureSet: FeatureSet,
    private readonly actor: TrainableNetwork,
  ) {
    this.ppo = new Ppo(LOGS_PPO, this.parameters);
  }

  get parameters(): Float32Array {
    return this.actor.mlp.parameters;
  }

  /** One update. The clip keeps the network near what it was before, not near the logs' policy. */
  async learn(files: readonly string[], seed: number): Promise<LogUpdate> {
    const random = new Random(seed, 'minibatches');
    const base = await this.actor.frozen();
    const passes: Pass[] = [];
    const foundNothing = (): boolean => passes.at(-1)!.usage.usable === 0;
    const diagnostics = await this.ppo.update({
      minibatches: () => {
        passes.push({ usage: new Usage(), calls: 0, totalFctMs: 0 });
        return this.readMinibatches(files, base, random, passes.at(-1)!);
      },
      policyGradients: async (minibatch) => {
        const gradient = await policyGradient(this.actor, minibatch, LOGS_PPO.clip);
        return [{ ...gradient, weight: minibatch.advantages.length }];
      },
      isUnfit: () => foundNothing() || passes[0]!.usage.isTooFar,
    });
    const { usage, calls, totalFctMs } = passes[0]!;
    const update = foundNothing() ? undefined : diagnostics;
    return { usage, meanFctMs: totalFctMs / calls, update };
  }

  model(episodes: number, facts: readonly string[] = []): TrainedModel {
    const { featureSet, actor } = this;
    const { epochs, clip } = LOGS_PPO;
    const sizes = [actor.mlp.inputCount, ...actor.mlp.layers.map(({ biases }) => biases.shape[0])];
    return {
      onnx: exportModel(featureSet, actor.mlp),
      parameters: this.parameters.length,
      episodes,
      facts: [
        `Inputs: \`${featureSet.name}\``,
        `Network: ${sizes.join('-')} with tanh`,
        `Update: PPO-clip, up to ${epochs} epochs, clip ${clip}, on the calls in flight`,
        ...facts,
      ],
    };
  }

  private async *readMinibatches(
    files: readonly string[],
    scorer: Scorer,
    random: Random,
    pass: Pass,
  ): AsyncGenerator<Minibatch> {
    const { usage } = pass;
    for await (const segment of segmentsOf(readRecords(files, usage), usage)) {
      pass.calls += segment.length;
      for (const { outcome } of segment) pass.totalFctMs += fctMsOf(outcome);
      const samples = await samplesOf(segment, { featureSet: this.featureSet, scorer }, usage);
      const count = Math.ceil(samples.length / MINIBATCH_DECISIONS);
      yield* shuffleIntoMinibatches(samples, count, random).filter(({ batch }) => batch.rows > 0);
    }
  }
}
