import { meanFctMs } from '../../core/call-result';
import type { Environment } from '../../core/environment';
import type { FeatureSet } from '../../core/features/feature-set';
import { Random } from '../../core/random';
import { mean } from '../../core/statistics';
import { AdamW } from '../adam-w';
import { batchOf } from '../batch';
import type { Decision } from '../exploring-policy';
import { policyLoss } from '../losses';
import { exportModel } from '../network/export-model';
import { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import type { EpisodeReport, TrainedModel } from '../results';
import type { TrainerState } from './checkpoint';
import { creditsOf, type CreditSettings } from './credit';
import { Rollouts, type Rollout } from './rollouts';
import { Validation } from './validation';

export interface RoundPreset {
  readonly name: string;
  readonly featureSet: FeatureSet;
  readonly hiddenUnits: readonly number[];
  readonly workloadsPerRound: number;
  /** Runs of the same arrivals, which are each other's baseline. */
  readonly runsPerWorkload: number;
  readonly credit: CreditSettings;
  readonly epochs: number;
  readonly minibatches: number;
  readonly clip: number;
  /** It is halved after `halvingRounds`, and goes on falling as one over the rounds. */
  readonly learningRate: number;
  readonly halvingRounds: number;
  readonly validationEpisodes: number;
  readonly validationRounds: number;
}

type Diagnostics = Record<'policyLoss' | 'entropy' | 'divergence' | 'clippedShare', number>;

export interface RoundReport extends EpisodeReport {
  readonly update?: Diagnostics;
  readonly validation?: number;
}

interface Example {
  readonly decision: Decision;
  readonly advantage: number;
}

/** PPO-clip with no critic: several runs of each workload are compared with each other. */
export class RoundTrainer {
  episodes = 0;
  private rounds = 0;
  private best: TrainerState['best'] = null;
  private readonly optimiser: AdamW;
  private readonly rollouts: Rollouts;
  private readonly validation: Validation;

  static async create(
    preset: RoundPreset,
    environment: Environment,
    seed: number,
  ): Promise<RoundTrainer> {
    const mlp = new Mlp(preset.featureSet.featureNames.length, preset.hiddenUnits);
    const actor = await TrainableNetwork.create(mlp.randomise(new Random(seed, 'actor')));
    return new RoundTrainer(preset, environment, seed, actor);
  }

  private constructor(
    private readonly preset: RoundPreset,
    environment: Environment,
    private readonly seed: number,
    private readonly actor: TrainableNetwork,
  ) {
    const { learningRate, featureSet, validationEpisodes } = preset;
    this.optimiser = new AdamW(actor.mlp.parameters, { learningRate, weightDecay: 0 });
    this.rollouts = new Rollouts(environment, featureSet, actor);
    this.validation = new Validation(environment, validationEpisodes);
  }

  /** Runs one round, of at most `episodesLeft`. The run's last round is always validated. */
  async runRound(episodesLeft: number, isOutOfTime: () => boolean): Promise<RoundReport> {
    const { workloadsPerRound, runsPerWorkload, validationRounds } = this.preset;
    const length = Math.min(episodesLeft, workloadsPerRound * runsPerWorkload);
    const rollouts = await this.rollouts.explore(
      Array.from({ length }, (_, index) => ({
        workload: this.rounds * workloadsPerRound + Math.floor(index / runsPerWorkload),
        attempt: index % runsPerWorkload,
      })),
    );
    const update = await this.update(this.examplesOf(rollouts));
    this.rounds++;
    this.episodes += length;
    const isDue = this.rounds % validationRounds === 0 || length === episodesLeft || isOutOfTime();
    return {
      episode: this.episodes,
      meanFctMs: mean(rollouts.map(({ calls }) => meanFctMs(calls))),
      update,
      validation: isDue ? await this.validate() : undefined,
    };
  }

  /** The network that validated best, if any has been validated. */
  bestModel(): TrainedModel | undefined {
    if (!this.best) return undefined;
    const { featureSet, hiddenUnits, runsPerWorkload, epochs, clip } = this.preset;
    const mlp = new Mlp(featureSet.featureNames.length, hiddenUnits);
    mlp.parameters.set(this.best.parameters);
    return {
      onnx: exportModel(featureSet, mlp),
      parameters: mlp.parameters.length,
      episodes: this.episodes,
      facts: [
        `Inputs: \`${featureSet.name}\``,
        `Network: ${[mlp.inputCount, ...hiddenUnits, 1].join('-')} with tanh`,
        `Update: PPO-clip, ${epochs} epochs, clip ${clip}, ${runsPerWorkload} runs of each workload`,
        `Kept: the weights after ${this.best.episodes} episodes, whose validation time was ` +
          `${this.best.validation.toFixed(3)} of \`hiku\`'s`,
      ],
    };
  }

  state(): TrainerState {
    const { rounds, episodes, best } = this;
    const parameters = [...this.actor.mlp.parameters];
    return { rounds, episodes, parameters, optimiser: this.optimiser.state(), best };
  }

  restore({ rounds, episodes, parameters, optimiser, best }: TrainerState): void {
    Object.assign(this, { rounds, episodes, best });
    this.actor.mlp.parameters.set(parameters);
    this.optimiser.restore(optimiser);
  }

  private examplesOf(rollouts: readonly Rollout[]): Example[] {
    const { runsPerWorkload, credit } = this.preset;
    const examples: Example[] = [];
    // A run that is alone at the end of a short round has nothing to be compared with.
    for (let first = 0; first + 1 < rollouts.length; first += runsPerWorkload) {
      const runs = rollouts.slice(first, first + runsPerWorkload);
      const credits = creditsOf(
        runs.map(({ calls }) => calls),
        credit,
      );
      runs.forEach(({ decisions }, run) => {
        decisions.forEach((decision, index) => {
          examples.push({ decision, advantage: credits[run]![index]! });
        });
      });
    }
    return examples;
  }

  /** Returns the diagnostics of the last minibatch. */
  private async update(examples: readonly Example[]): Promise<Diagnostics | undefined> {
    const { epochs, minibatches, clip, halvingRounds } = this.preset;
    const random = new Random(this.seed, 'minibatches', this.rounds);
    const rateFactor = 1 / (1 + this.rounds / halvingRounds);
    let diagnostics: Diagnostics | undefined;
    for (let epoch = 0; epoch < epochs; epoch++) {
      const parts = Array.from({ length: minibatches }, (): Example[] => []);
      for (const example of examples) parts[random.index(minibatches)]!.push(example);
      for (const part of parts.filter(({ length }) => length > 0)) {
        const batch = batchOf(part.map(({ decision }) => decision));
        const scores = await this.actor.score(batch.features, batch.rows);
        const advantages = part.map(({ advantage }) => advantage);
        const { gradient, loss, ...others } = policyLoss(batch, scores, advantages, clip);
        this.optimiser.descend(await this.actor.gradient(batch.features, gradient), rateFactor);
        diagnostics = { policyLoss: loss, ...others };
      }
    }
    return diagnostics;
  }

  async validate(): Promise<number> {
    const validation = await this.validation.judge(this.rollouts);
    if (!this.best || validation < this.best.validation) {
      this.best = {
        validation,
        episodes: this.episodes,
        parameters: [...this.actor.mlp.parameters],
      };
    }
    return validation;
  }
}
