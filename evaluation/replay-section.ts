import type { CallFigures, ReplayCheck } from './replay-check';
import { percent, seconds, signedPercent, type Section } from './tables';

/** For the terminal and the report alike. */
export function replaySection(check: ReplayCheck): Section {
  const { recorded, replayed, calls, incidentCalls } = check;
  const cellsOf = ({ meanFctMs, coldStartRate }: CallFigures): string[] => [
    `${seconds(meanFctMs)} s`,
    percent(coldStartRate),
  ];
  const difference = [
    `${signedPercent(replayed.meanFctMs / recorded.meanFctMs - 1)} %`,
    `${signedPercent(replayed.coldStartRate - recorded.coldStartRate)} points`,
  ];
  const incident =
    `${incidentCalls} of the ${calls} calls waited far longer than their load explains. ` +
    'That is played as an incident, which delays them under every policy.';
  return {
    title: 'The history, and its replay',
    table: {
      head: [`${calls} calls`, 'mean', 'cold starts'],
      rows: [
        ['recorded', ...cellsOf(recorded)],
        ['replayed under hashing', ...cellsOf(replayed)],
        ['difference', ...difference],
      ],
    },
    notes: incidentCalls > 0 ? [incident] : [],
  };
}

export function verdictOn({ withheld }: ReplayCheck): string {
  return withheld === null
    ? 'The replay matches the history.'
    : `No gain is forecast: ${withheld}. Simulated times of this scenario do not describe your ` +
        "cluster. Check the invokers' number, cores and memory, that the hosts' clocks agree, " +
        "and that every call's record was stored, under the stock balancer.";
}
