import { isLate, meanFctMs, type CallResult } from '../../core/episodes/call-result';
import type { Environment } from '../../core/episodes/environment';
import { bestMoveBy, DarlyPlanner, type Chooser } from '../../core/workflows/darly/darly-planner';
import { DARLY_INPUTS, moveFeatures } from '../../core/workflows/darly/move-features';
import { DEFAULT_MAPPER, MAPPERS, type Mapper } from '../../core/workflows/darly/moves';
import { following } from '../../core/workflows/plan-follower';
import { Random } from '../../lib/random';
import { rankTop } from '../../lib/ranking';
import { mean } from '../../lib/statistics';
import { exportModel } from '../network/export-model';
import { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import type { Algorithm, EpisodeReport, TrainedModel } from '../runner/algorithm';
import { Validation, type ValidationSettings } from '../runner/validation';
import { QLearner, type DqnSettings } from './q-learner';
import { rewardOf } from './reward';

export interface DarlyPreset extends DqnSettings {
  readonly name: string;
  /** Epsilon falls from 1 to `least` over the first `share` of the planned episodes. */
  readonly exploration: { readonly least: number; readonly share: number };
  readonly validation: ValidationSettings;
}

export interface DarlyTraining {
  readonly preset: DarlyPreset;
  readonly environment: Environment;
  /** The length of the run, which the schedule of exploration is fitted to. */
  readonly plannedEpisodes: number;
  readonly seed: number;
}

interface DarlyReport extends EpisodeReport {
  readonly update: Record<'epsilon' | 'meanReward' | 'meanError', number>;
}

const WIDTH = DARLY_INPUTS.featureNames.length;
/** Brings rewards near the size of a fresh network's outputs. */
const REWARD_SCALE = 0.1;

/**
 * Darly's deep Q-learning. A step is one episode under a mapper drawn at random, so one network
 * learns to serve them all. It has no checkpoints, because its replay buffer can take gigabytes.
 */
export class DarlyTrainer implements Algorithm {
  episodes = 0;
  readonly validation: Validation;

  static async create(training: DarlyTraining): Promise<DarlyTrainer> {
    const random = new Random(training.seed, 'dqn');
    const learner = await QLearner.create(WIDTH, training.preset, random);
    const validated = await TrainableNetwork.create(networkOf(training.preset));
    return new DarlyTrainer(training, learner, random, validated);
  }

  private constructor(
    private readonly training: DarlyTraining,
    private readonly learner: QLearner,
    private readonly random: Random,
    private readonly validated: TrainableNetwork,
  ) {
    this.validation = new Validation(
      training.preset.validation,
      {
        logField: 'validationMissRate',
        onTie: 'later',
        costOf: (parameters, workloads) => this.missRateOf(parameters, workloads),
      },
      networkOf(training.preset).parameters,
    );
  }

  get steps(): number {
    return this.episodes;
  }

  async step(): Promise<DarlyReport> {
    const { learner, random } = this;
    const { preset, environment, plannedEpisodes } = this.training;
    const { least, share } = preset.exploration;
    const epsilon = Math.max(least, 1 - this.episodes / (share * plannedEpisodes));
    const episode = ++this.episodes;
    const rewards: number[] = [];
    const chooser = learningChooser(learner, epsilon, random, rewards);
    const runs = await play(environment, episode, MAPPERS[random.index(MAPPERS.length)]!, chooser);
    this.validation.addToAverage(learner.online.mlp.parameters, episode);
    const update = { epsilon, meanReward: mean(rewards), meanError: learner.meanError };
    return { episode, meanFctMs: meanFctMs(runs), update };
  }

  model(): TrainedModel {
    const { preset } = this.training;
    const best = this.validation.best!;
    const mlp = networkOf(preset);
    mlp.parameters.set(best.parameters);
    return {
      onnx: exportModel(DARLY_INPUTS, mlp),
      parameters: mlp.parameters.length,
      episodes: this.episodes,
      facts: [
        `Inputs: \`${DARLY_INPUTS.name}\``,
        `Network: ${[WIDTH, ...preset.hiddenUnits, 1].join('-')} with ReLU`,
        `Update: DQN, batches of ${preset.batchSize}, rate ${preset.learningRate}, ` +
          `discount ${preset.discount}`,
        `Kept: the weights after ${best.episodes} episodes, which missed the target in ` +
          `${(100 * best.validation).toFixed(1)} % of the validation runs`,
      ],
    };
  }

  /** The share of a workflow's runs that miss their target, as a mean over the workloads. */
  private async missRateOf(parameters: Float32Array, workloads: number[]): Promise<number> {
    this.validated.mlp.parameters.set(parameters);
    const scorer = await this.validated.frozen();
    const { environment } = this.training;
    const missRates: number[] = [];
    // The order decides the last digit of the mean, and with it the winner of a near tie.
    for (const workload of workloads.toSorted((a, b) => a - b)) {
      const runs = await play(environment, workload, DEFAULT_MAPPER, bestMoveBy(scorer));
      missRates.push(runs.filter(isLate).length / runs.length);
    }
    return mean(missRates);
  }
}

function networkOf({ hiddenUnits }: DarlyPreset): Mlp {
  return new Mlp(WIDTH, hiddenUnits, 1, { activation: 'Relu' });
}

function play(
  environment: Environment,
  workload: number,
  mapper: Mapper,
  chooser: Chooser,
): Promise<CallResult[]> {
  const policy = { name: 'darly', create: () => following(new DarlyPlanner(mapper, chooser)) };
  return environment.runEpisode(policy, { workload, attempt: 0 });
}

/** Chooses epsilon-greedily and learns as it goes, for one episode. It appends to `rewards`. */
function learningChooser(
  learner: QLearner,
  epsilon: number,
  random: Random,
  rewards: number[],
): Chooser {
  let chosen: Float32Array | undefined;
  return async (situation) => {
    const { length } = situation.moves;
    const next = moveFeatures(situation);
    if (chosen) {
      rewards.push(rewardOf(situation));
      await learner.learn({ chosen, reward: REWARD_SCALE * rewards.at(-1)!, next });
    }
    const choice =
      random.uniform() < epsilon
        ? random.index(length)
        : rankTop(await learner.online.score(next, length), 1)[0]!;
    chosen = next.subarray(choice * WIDTH, (choice + 1) * WIDTH);
    return choice;
  };
}
