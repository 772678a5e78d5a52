import { Hashing } from '../../core/policies/hashing';
import type { PlacementRequest, Scoring } from '../../core/policies/policy';
import { InputError } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { SteppedEpisode, type EpisodeStep } from '../../simulator/stepped-episode';
import type { Stepping } from './open-stepping';
import { Rewards } from './rewards';

/** An environment's part of a reply; see docs/gymnasium.md. */
export interface StepReport {
  readonly reward: number;
  /** 0 once the episode is over. */
  readonly candidates: number;
  readonly mayHold: boolean;
  /** Only once the episode is over. */
  readonly result?: Totals & { readonly meanFctMs: number };
}

interface Totals {
  calls: number;
  coldStarts: number;
  failedCalls: number;
  maskedActions: number;
}

interface Running {
  readonly episode: SteppedEpisode;
  readonly rewards: Rewards;
  readonly stock: Hashing;
  readonly totals: Totals;
  fctMs: number;
  request?: PlacementRequest;
}

/** One cluster for a learner, which sees rows of features and answers with a number. */
export class SteppedEnvironment {
  private running: Running | undefined;

  /** `observation` is where it keeps the open decision's rows, and zeros after them. */
  constructor(
    private readonly stepping: Stepping,
    private readonly observation: Float32Array,
  ) {}

  /** Drops any episode that is under way. */
  async reset(workload: number): Promise<StepReport> {
    const { simulator, featureSet, reward, holds, keeper } = this.stepping;
    const rewards = new Rewards(reward);
    const episode = new SteppedEpisode({
      ...{ holds, reads: featureSet.reads, maxCandidates: featureSet.maxCandidates },
      observer: { onArrived: ({ callId }, nowMs) => rewards.noteArrival(callId, nowMs) },
    });
    const totals = { calls: 0, coldStarts: 0, failedCalls: 0, maskedActions: 0 };
    const stock = new Hashing(new Random('masked', workload));
    this.running = { episode, rewards, stock, totals, fctMs: 0 };
    const key = { workload, attempt: 0 };
    const first = await episode.begin((policy, sink) =>
      simulator.streamEpisode({ name: 'learner', keeper, create: () => policy }, key, sink),
    );
    return this.observe(first, this.running);
  }

  async step(action: number): Promise<StepReport> {
    const { running } = this;
    if (!running?.request) throw new InputError('no episode is under way; reset it first');
    const scoring = this.scoringOf(action, running.request, running);
    return this.observe(await running.episode.step(scoring), running);
  }

  private scoringOf(
    action: number,
    request: PlacementRequest,
    { stock, totals }: Running,
  ): Scoring {
    const { rows, holds } = this.stepping;
    const last = holds ? rows : rows - 1;
    if (action > last) throw new InputError(`an action is from 0 to ${last} (got ${action})`);
    const scores = new Array<number>(request.candidates.length).fill(0);
    if (action === rows && request.holding?.leftMs) return { scores, hold: true };
    if (action < scores.length) return { scores: scores.with(action, 1) };
    // The plugin, too, leaves a call to OpenWhisk's own rule when the answer cannot be used.
    totals.maskedActions++;
    return stock.score(request);
  }

  private observe({ request, results }: EpisodeStep, running: Running): StepReport {
    const { totals } = running;
    running.request = request;
    for (const { fctMs, cold, failure } of results) {
      running.fctMs += fctMs;
      totals.calls++;
      if (failure) totals.failedCalls++;
      else if (cold) totals.coldStarts++;
    }
    // At the end no call is in flight, so the time makes no difference.
    const reward = running.rewards.take(results, request?.nowMs ?? 0);
    this.observation.fill(0);
    if (!request) {
      const result = { ...totals, meanFctMs: running.fctMs / totals.calls };
      return { reward, candidates: 0, mayHold: false, result };
    }
    this.observation.set(this.stepping.featureSet.extract(request));
    return { reward, candidates: request.candidates.length, mayHold: !!request.holding?.leftMs };
  }
}
