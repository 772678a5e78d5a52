import { InputError } from '../../lib/input-error';
import type { Algorithm, EpisodeReport, TrainedModel } from '../runner/algorithm';
import type { LogLearner, LogUpdate } from './log-learner';
import type { Usage } from './usage';

/** An update on fewer decisions than this is mostly noise. */
const MIN_EFFECTIVE_DECISIONS = 100;

export interface LogReport extends EpisodeReport {
  readonly update: LogUpdate['update'];
  readonly logs: Usage;
}

/** Learns from logs that the agent has written. A step is one update, and counts as an episode. */
export class LogTrainer implements Algorithm {
  episodes = 0;
  lastReport: LogReport | undefined;

  constructor(
    private readonly learner: LogLearner,
    private readonly files: readonly string[],
    private readonly seed: number,
  ) {}

  get steps(): number {
    return this.episodes;
  }

  async step(): Promise<LogReport> {
    const { usage, meanFctMs, update } = await this.learner.learn(this.files, this.seed);
    const problem = problemWith(usage);
    if (problem) throw new InputError([problem, ...usage.describe()].join('\n'));
    this.lastReport = { episode: ++this.episodes, meanFctMs, update, logs: usage };
    return this.lastReport;
  }

  model(): TrainedModel {
    return this.learner.model(this.episodes, this.lastReport?.logs.describe());
  }
}

function problemWith(usage: Usage): string | undefined {
  if (usage.isTooFar) {
    return 'the logs are too far from this model to learn from; give --model the one that wrote them';
  }
  if (usage.effectiveDecisions >= MIN_EFFECTIVE_DECISIONS) return undefined;
  return `the logs hold too little to learn from, which takes ${MIN_EFFECTIVE_DECISIONS} explored decisions`;
}
