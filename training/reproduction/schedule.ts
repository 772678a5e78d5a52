import { PAPER_SCHEDULE } from './published';

/**
 * A workload's first episode only sets the baseline of its returns, so a single episode would teach
 * nothing.
 */
export const MIN_EPISODES_PER_WORKLOAD = 2;

export interface Schedule {
  /** Of each single-workload training. */
  readonly singleEpisodes: number;
  /** Of the multi-workload training. */
  readonly episodesPerWorkload: number;
  /** Runs of each scheduler on each workload. */
  readonly repeats: number;
}

/** The multi-workload training grows and shrinks in step with the single-workload ones. */
export function scaledSchedule(singleEpisodes: number, repeats: number): Schedule {
  const scale = singleEpisodes / PAPER_SCHEDULE.singleEpisodes;
  const scaled = Math.round(scale * PAPER_SCHEDULE.episodesPerWorkload);
  return {
    singleEpisodes,
    episodesPerWorkload: Math.max(MIN_EPISODES_PER_WORKLOAD, scaled),
    repeats,
  };
}
