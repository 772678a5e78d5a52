import type { Comparison, PolicySummary } from '../comparison';
import type { Interval } from '../../lib/intervals';
import type { Figure } from './figure';
import type { Plotter } from './plotter';
import { estimatesChart } from './row-charts';

interface Measure {
  readonly title: string;
  readonly measure: string;
  readonly factor?: number;
  readonly of: (row: PolicySummary) => [number | undefined, Interval | null | undefined];
}

const NODES: Measure = {
  title: 'Nodes used',
  measure: 'nodes that ran a call (%)',
  factor: 100,
  of: (row) => [row.nodesUsedShare, row.nodesUsedShareInterval],
};
const ENERGY: Measure = {
  title: 'Energy above the idle draw',
  measure: "an episode's estimate (kWh)",
  of: (row) => [row.energyKwh, row.energyIntervalKwh],
};
const MISSES: Measure = {
  title: 'Missed deadlines',
  measure: 'calls with a deadline (%)',
  factor: 100,
  of: (row) => [row.deadlineMissRate, row.deadlineMissRateInterval],
};
const OF_WORKFLOWS: readonly Measure[] = [
  { ...MISSES, title: 'Runs over their target', measure: 'runs (%)' },
  {
    title: "A run's time from end to end",
    measure: 'mean (s)',
    factor: 1 / 1000,
    of: (row) => [row.meanFctMs, row.meanFctIntervalMs],
  },
  {
    title: 'QoS quotient',
    measure: 'mean of time / target',
    of: (row) => [row.meanQosQuotient, row.meanQosQuotientInterval],
  },
  {
    title: "A run's cost in replicas",
    measure: 'mean replicas',
    of: (row) => [row.meanReplicas, row.meanReplicasInterval],
  },
  {
    title: "A run's cost in invokers",
    measure: 'mean invokers',
    of: (row) => [row.meanInvokers, row.meanInvokersInterval],
  },
];

/** A chart for each measure beyond completion time that the scenario has. */
export function objectiveCharts(plotter: Plotter, { policies, reference }: Comparison): Figure[] {
  const isOfRuns = policies.some(({ meanReplicas }) => meanReplicas !== undefined);
  return [...(isOfRuns ? OF_WORKFLOWS : [MISSES]), ENERGY, NODES].flatMap(({ of, ...chart }) => {
    const estimates = policies.flatMap((row) => {
      const [value, interval] = of(row);
      return value === undefined ? [] : [{ name: row.policy, value, interval }];
    });
    if (estimates.length === 0) return [];
    return [estimatesChart(plotter, { ...chart, nameHead: 'policy', estimates, reference })];
  });
}
