import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../adapters/files/replace-file';
import type { TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import type { Lesson, LogLearner } from './log-learner';

/** One real episode is too few calls for a step, so each update also reads those before it. */
const EPISODES_KEPT = 10;
const FILE_NAME = /^episode-\d{8}\.jsonl$/;

/** Learns from the trajectory records of live episodes, which it keeps in `folder` while of use. */
export class LiveTrainer {
  episodes = 0;

  constructor(
    private readonly learner: LogLearner,
    private readonly folder: string,
  ) {}

  async learn(lines: readonly string[]): Promise<Lesson> {
    const episode = this.episodes + 1;
    mkdirSync(this.folder, { recursive: true });
    // Those of a run that this one overwrites.
    if (episode === 1) for (const path of this.episodeFiles()) rmSync(path);
    replaceFile(this.pathOf(episode), lines.map((line) => `${line}\n`).join(''));
    rmSync(this.pathOf(episode - EPISODES_KEPT), { force: true });
    const recent = Array.from({ length: EPISODES_KEPT }, (_, age) => this.pathOf(episode - age));
    const lesson = await this.learner.learn(recent.filter(existsSync).reverse(), episode);
    this.episodes = episode;
    return lesson;
  }

  /** Anything else in the folder is the user's. */
  episodeFiles(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => FILE_NAME.test(name)).map((name) => join(this.folder, name));
  }

  model(): TrainedModel {
    return this.learner.model(this.episodes);
  }

  state(): TrainerState {
    const { episodes, learner } = this;
    const weights = { parameters: [...learner.parameters], averaged: [] };
    return {
      rounds: episodes,
      episodes,
      ...weights,
      optimiser: learner.optimiser.state(),
      best: null,
    };
  }

  restore({ episodes, parameters, optimiser }: TrainerState): void {
    this.episodes = episodes;
    this.learner.parameters.set(parameters);
    this.learner.optimiser.restore(optimiser);
  }

  private pathOf(episode: number): string {
    return join(this.folder, `episode-${String(episode).padStart(8, '0')}.jsonl`);
  }
}
