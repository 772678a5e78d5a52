import { SIZE_TOLERANCE, type PaperWorkload } from '../../workloads/paper-workloads';
import { PAPER_SCHEDULE } from './published';
import type { Schedule } from './schedule';

const TOLERANCE = `${100 * SIZE_TOLERANCE} %`;

const STANDING_DEVIATIONS = [
  'Training and measurement are simulated. The paper ran OpenWhisk on two clusters of VMs.',
  "One simulated cluster stands for both of the paper's, so SC and SA differ only in their calls.",
  "A function is a model with Table II's times and memory. Its 8 threads are inferred from " +
    "Table III's CPU times.",
  `The paper does not name its series. Ours are drawn to be within ${TOLERANCE} of Table III's ` +
    'calls and CPU time, and no longer than its length. Its inter-arrival times exceed ' +
    'length / calls, and are not matched.',
  "Each repeat renames the functions, so hashing's figure is over several draws of its homes.",
  'The simulator has no model of 16 of the 21 host metrics, and the networks ignore those.',
  "The paper gives neither the inputs' scaling nor that of static-rank's terms. Both are ours.",
  "Each episode's agent begins with the start-up times that it learned in a rehearsal.",
  'Training centres each return on the earlier returns of its workload, which the paper does not.',
  'The multi-workload training starts from random weights and takes M1 to M10 in turn. The paper ' +
    'leaves both open.',
];

/** The deviations from the paper that every run has, and then those of this run. */
export function listDeviations(schedule: Schedule, workloads: readonly PaperWorkload[]): string[] {
  const deviations = [...STANDING_DEVIATIONS];
  const { singleEpisodes, episodesPerWorkload, repeats } = schedule;
  if (singleEpisodes !== PAPER_SCHEDULE.singleEpisodes) {
    deviations.push(
      `This run trained for ${singleEpisodes} episodes on each single workload and ` +
        `${episodesPerWorkload} on each of M1 to M10; the paper, for ` +
        `${PAPER_SCHEDULE.singleEpisodes} and ${PAPER_SCHEDULE.episodesPerWorkload}.`,
    );
  }
  if (repeats !== PAPER_SCHEDULE.repeats) {
    deviations.push(`Repeats in this run: ${repeats}; in the paper: ${PAPER_SCHEDULE.repeats}.`);
  }
  const missed = workloads.filter(({ matches }) => !matches).map(({ target }) => target.name);
  if (missed.length > 0) {
    deviations.push(
      `This trace gave no workload within ${TOLERANCE} of Table III for ${missed.join(', ')}. ` +
        'The nearest found was used; a larger trace would do better.',
    );
  }
  return deviations;
}
