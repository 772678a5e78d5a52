import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../adapters/files/replace-file';
import { InputError } from '../../lib/input-error';
import type { Algorithm, Checkpoints, TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import type { LogLearner } from './log-learner';
import type { LogReport } from './log-trainer';

/** One real episode has too few calls for an update, so each also reads the episodes before it. */
const EPISODES_KEPT = 10;
const FILE_NAME = /^episode-\d{8}\.jsonl$/;

export interface LiveEpisode {
  readonly meanFctMs: number;
  /** The agent's trajectory records. */
  readonly lines: readonly string[];
  /** How often the episode or its warm-up failed and was repeated. */
  readonly failedAttempts: number;
}

/** Plays the workload of that index on a real cluster, with that model exploring. */
export type PlayLiveEpisode = (onnx: Uint8Array, index: number) => Promise<LiveEpisode>;

/** A step is one real episode and one update. The recent episodes' records are kept in `folder`. */
export class LiveTrainer implements Algorithm {
  episodes = 0;
  /** These are counted from the start of this process, not of the run. */
  failedAttempts = 0;
  readonly checkpoints: Checkpoints = {
    intervalSteps: 1,
    atStart: true,
    state: () => this.state(),
    restore: (state) => this.restore(state),
  };

  constructor(
    private readonly learner: LogLearner,
    private readonly play: PlayLiveEpisode,
    private readonly folder: string,
  ) {}

  get steps(): number {
    return this.episodes;
  }

  async step(): Promise<LogReport & { failedAttempts: number }> {
    const { meanFctMs, lines, failedAttempts } = await this.play(this.model().onnx, this.episodes);
    const episode = this.episodes + 1;
    const { update, usage } = await this.learner.learn(this.store(episode, lines), episode);
    if (usage.usable === 0) {
      throw new InputError(['the episodes teach nothing', ...usage.describe()].join('\n'));
    }
    this.episodes = episode;
    this.failedAttempts += failedAttempts;
    return { episode, meanFctMs, update, logs: usage, failedAttempts };
  }

  model(): TrainedModel {
    return this.learner.model(this.episodes);
  }

  /** Writes an episode's records, and returns the files of the recent episodes, oldest first. */
  private store(episode: number, lines: readonly string[]): string[] {
    mkdirSync(this.folder, { recursive: true });
    // Any files that are there before the first episode belong to a run that this one overwrites.
    if (episode === 1) for (const path of episodeFilesIn(this.folder)) rmSync(path);
    replaceFile(this.pathOf(episode), lines.map((line) => `${line}\n`).join(''));
    rmSync(this.pathOf(episode - EPISODES_KEPT), { force: true });
    const recent = Array.from({ length: EPISODES_KEPT }, (_, age) => this.pathOf(episode - age));
    return recent.filter(existsSync).reverse();
  }

  private pathOf(episode: number): string {
    return join(this.folder, `episode-${String(episode).padStart(8, '0')}.jsonl`);
  }

  private state(): TrainerState {
    return {
      rounds: this.steps,
      episodes: this.episodes,
      parameters: [...this.learner.parameters],
      averaged: [],
      optimiser: this.learner.ppo.actorOptimiser.state(),
      best: null,
    };
  }

  private restore({ episodes, parameters, optimiser }: TrainerState): void {
    this.episodes = episodes;
    this.learner.parameters.set(parameters);
    this.learner.ppo.actorOptimiser.restore(optimiser);
  }
}

/** The files that a `LiveTrainer` has written. Anything else in the folder is the user's. */
export function episodeFilesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => FILE_NAME.test(name)).map((name) => join(folder, name));
}
