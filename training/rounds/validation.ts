import { meanFctMs } from '../../core/call-result';
import type { Environment, EpisodeKey } from '../../core/environment';
import { Hiku } from '../../core/policies/hiku';
import type { PolicyDefinition } from '../../core/policies/policy';
import { mean } from '../../core/statistics';
import type { Rollouts } from './rollouts';

const YARDSTICK: PolicyDefinition = { name: 'hiku', create: (random) => new Hiku(random) };

/** Judges a network on workloads that training never draws, which are those below 0. */
export class Validation {
  private readonly keys: EpisodeKey[];
  private yardstickMs: number[] | undefined;

  constructor(
    private readonly environment: Environment,
    episodes: number,
  ) {
    this.keys = Array.from({ length: episodes }, (_, index) => ({
      workload: -1 - index,
      attempt: 0,
    }));
  }

  /** The geometric mean over episodes of its mean completion time as a share of Hiku's. */
  async judge(rollouts: Rollouts): Promise<number> {
    const yardstickMs = (this.yardstickMs ??= await this.runYardstick());
    const ownMs = (await rollouts.exploit(this.keys)).map(meanFctMs);
    return Math.exp(mean(ownMs.map((ms, index) => Math.log(ms / yardstickMs[index]!))));
  }

  private async runYardstick(): Promise<number[]> {
    const meansMs = [];
    for (const key of this.keys) {
      meansMs.push(meanFctMs(await this.environment.runEpisode(YARDSTICK, key)));
    }
    return meansMs;
  }
}
