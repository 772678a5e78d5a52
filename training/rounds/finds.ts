import { huntedWorkloads } from '../runner/seeds';

export interface HuntSettings {
  /** A hunt follows every so many rounds, and plays so many new workloads. */
  readonly intervalSteps: number;
  readonly workloads: number;
  /** A workload is a find if the network is slower than the best rival by more than this share. */
  readonly tolerance: number;
  /** How many of a round's workloads are finds. */
  readonly replaysPerRound: number;
}

/** Older finds give way, since the network has changed since it lost them. */
const MAX_FINDS = 24;

/** The workloads on which the network trails a rule. Training returns to them in turn. */
export class Finds {
  /** The next to be replayed comes first. */
  readonly workloads: number[] = [];

  constructor(private readonly settings: HuntSettings) {}

  nextReplays(): number[] {
    const replays = this.workloads.splice(0, this.settings.replaysPerRound);
    this.workloads.push(...replays);
    return replays;
  }

  /**
   * Hunts if that is due, and then returns the share of the workloads that were finds. `contest` gives
   * the network's time on each as a multiple of the best rival's.
   */
  async huntAfter(
    steps: number,
    contest: (workloads: number[]) => Promise<number[]>,
  ): Promise<number | undefined> {
    const { intervalSteps, tolerance } = this.settings;
    if (steps % intervalSteps !== 0) return undefined;
    const hunted = huntedWorkloads(steps / intervalSteps, this.settings.workloads);
    const ratios = await contest(hunted);
    const found = hunted.filter((_, index) => ratios[index]! > 1 + tolerance);
    // Later hunts have higher numbers.
    const newestFirst = [...found, ...this.workloads].sort((a, b) => b - a);
    this.workloads.splice(0, Infinity, ...newestFirst.slice(0, MAX_FINDS));
    return found.length / hunted.length;
  }
}
