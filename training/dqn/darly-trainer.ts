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
import type { EpisodeReport, TrainedModel } from '../runner/algorithm';
import { QLearner, type DqnSettings } from './q-learner';
import { rewardOf } from './reward';

export interface DarlyPreset extends DqnSettings {
  readonly name: string;
  /** It falls from 1 to `least` over the first `share` of the episodes. */
  readonly exploration: { readonly least: number; readonly share: number };
  /** What is validated and kept is a moving average of the weights over this many episodes. */
  readonly averagedEpisodes: number;
  readonly validationEpisodes: number;
  readonly validationInterval: number;
}

export interface DarlyTraining {
  readonly preset: DarlyPreset;
  readonly environment: Environment;
  readonly episodes: number;
  readonly seed: number;
  readonly onEpisode: (report: EpisodeReport) => void;
}

const WIDTH = DARLY_INPUTS.featureNames.length;
/** Brings rewards near the size of a fresh network's outputs. */
const REWARD_SCALE = 0.1;

/** One network learns under each mapper in turn. */
export async function trainDarly(training: DarlyTraining): Promise<TrainedModel> {
  const { preset, environment, episodes, seed } = training;
  const random = new Random(seed, 'dqn');
  const learner = await QLearner.create(WIDTH, preset, random);
  const averaged = await TrainableNetwork.create(new Mlp(WIDTH, preset.hiddenUnits, 1, 'Relu'));
  const best = {
    mlp: new Mlp(WIDTH, preset.hiddenUnits, 1, 'Relu'),
    missRate: Infinity,
    episode: 0,
  };

  for (let episode = 1; episode <= episodes; episode++) {
    const { least, share } = preset.exploration;
    const epsilon = Math.max(least, 1 - (episode - 1) / (share * episodes));
    const rewards: number[] = [];
    const chooser = learningChooser(learner, epsilon, random, rewards);
    const runs = await play(environment, episode, MAPPERS[random.index(MAPPERS.length)]!, chooser);
    const gain = 1 / Math.min(preset.averagedEpisodes, episode);
    const { parameters } = averaged.mlp;
    learner.online.mlp.parameters.forEach(
      (value, at) => (parameters[at]! += gain * (value - parameters[at]!)),
    );

    const isDue = episode % preset.validationInterval === 0 || episode === episodes;
    const missRate = isDue ? await validate(averaged, training) : undefined;
    if (missRate !== undefined && missRate <= best.missRate) {
      Object.assign(best, { missRate, episode }).mlp.parameters.set(parameters);
    }
    const update = { epsilon, meanReward: mean(rewards), meanError: learner.meanError };
    const report = { episode, meanFctMs: meanFctMs(runs), update, validationMissRate: missRate };
    training.onEpisode(report);
  }
  return {
    onnx: exportModel(DARLY_INPUTS, best.mlp),
    parameters: best.mlp.parameters.length,
    episodes,
    facts: [
      `Inputs: \`${DARLY_INPUTS.name}\``,
      `Network: ${[WIDTH, ...preset.hiddenUnits, 1].join('-')} with ReLU`,
      `Update: DQN, batches of ${preset.batchSize}, rate ${preset.learningRate}, discount ${preset.discount}`,
      `Kept: the weights after ${best.episode} episodes, which missed the target in ` +
        `${(100 * best.missRate).toFixed(1)} % of the validation runs`,
    ],
  };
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

/** For one episode, whose rewards it lists. */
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

/** The share of runs over target, on workloads that training never draws, which are those below 0. */
async function validate(
  network: TrainableNetwork,
  { preset, environment }: DarlyTraining,
): Promise<number> {
  const scorer = await network.frozen();
  const missRates: number[] = [];
  for (let workload = -preset.validationEpisodes; workload < 0; workload++) {
    const runs = await play(environment, workload, DEFAULT_MAPPER, bestMoveBy(scorer));
    missRates.push(runs.filter(isLate).length / runs.length);
  }
  return mean(missRates);
}
