import { relativeDifferenceInterval, type EpisodeTotal } from '../../lib/intervals';
import { confirmationWorkloads } from '../runner/seeds';
import { mayHold, type RoundPreset } from './preset';
import type { Worker } from './worker';

/** Each is as long as a validation. */
const BATCHES = 4;
/** A loss of this share must be ruled out. */
const MARGIN = 0.01;

/**
 * Whether tuned weights are safe to use in place of the first ones, both with holding and without.
 * The best of many validations is partly luck, and a gain in one use can hide a loss in the other.
 * So this plays new workloads, and judges each use as `evaluate` would.
 */
export async function isConfirmed(
  tuned: Float32Array,
  first: Float32Array,
  preset: RoundPreset,
  worker: Pick<Worker, 'serve'>,
): Promise<boolean> {
  const runs: { holds: boolean; own: EpisodeTotal; ofFirst: EpisodeTotal }[] = [];
  for (let batch = 0; batch < BATCHES; batch++) {
    const workloads = confirmationWorkloads(batch, preset.validation.episodes);
    const own = await worker.serve(tuned, workloads);
    const ofFirst = await worker.serve(first, workloads);
    workloads.forEach((workload, at) =>
      runs.push({ holds: mayHold(preset, workload), own: own[at]!, ofFirst: ofFirst[at]! }),
    );
  }
  return [true, false].every((holds) => {
    const ofUse = runs.filter((run) => run.holds === holds);
    if (ofUse.length === 0) return true;
    const interval = relativeDifferenceInterval(
      ofUse.map(({ own }) => own),
      ofUse.map(({ ofFirst }) => ofFirst),
    );
    return interval !== null && interval.high < MARGIN;
  });
}
