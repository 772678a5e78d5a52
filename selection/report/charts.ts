import type { Figure } from '../../evaluation/report/figure';
import { sweepChart } from '../../evaluation/report/line-charts';
import type { Plotter } from '../../evaluation/report/plotter';
import { estimatesChart, type Estimate } from '../../evaluation/report/row-charts';
import type { CaseResult, Means, SelectorComparison, SelectorSummary } from './compare-selectors';
import { variedLabels } from './sections';

/** For each selector, its means along one axis. */
type Sweep = readonly { name: string; points: readonly (Means & { x: number })[] }[];

/** Over all cases of the first experiment. */
export function headlineCharts(
  plotter: Plotter,
  { policies, cases, reference }: SelectorComparison,
): Figure[] {
  const scope = `in all of “${cases[0]!.experiment}”`;
  const each = (pick: (row: SelectorSummary) => Omit<Estimate, 'name'>): Estimate[] =>
    policies.map((row) => ({ name: row.policy, ...pick(row) }));
  const { objective } = policies.find(({ policy }) => policy === reference)!;
  return [
    {
      title: `The objective against ${reference}'s ${scope}`,
      note: 'Right is better.',
      measure: 'difference',
      estimates: each((row) => ({
        value: row.objective - objective,
        interval: row.objectiveGainInterval,
      })),
    },
    {
      title: `Mean latency ${scope}`,
      measure: 'seconds',
      factor: 1 / 1000,
      estimates: each((row) => ({ value: row.meanFctMs, interval: row.meanFctIntervalMs })),
    },
    {
      title: `Accuracy ${scope}`,
      measure: 'mean confidence',
      estimates: each((row) => ({ value: row.meanAccuracy, interval: row.meanAccuracyInterval })),
    },
  ].map((chart) => estimatesChart(plotter, { ...chart, nameHead: 'selector', reference }));
}

/** A sweep of one number, or else the first case whose weights change. */
export function experimentCharts(plotter: Plotter, cases: readonly CaseResult[]): Figure[] {
  const [label, ...others] = variedLabels(cases);
  const { experiment, policies } = cases[0]!;
  if (others.length === 0 && (label === 'size' || label === 'concurrency')) {
    const sweep = policies.map(({ policy: name }, index) => ({
      name,
      points: cases.map((result) => ({ ...result.policies[index]!, x: result[label] })),
    }));
    const scope = experiment === label ? `by ${label}` : `by ${label}, in “${experiment}”`;
    return sweepCharts(plotter, sweep, label, scope);
  }
  const phased = cases.find((result) => result.policies[0]!.phases.length > 1);
  if (!phased) return [];
  const sweep = phased.policies.map(({ policy: name, phases }) => ({
    name,
    points: phases.map((phase, index) => ({ ...phase, x: index + 1 })),
  }));
  const weights = phased.policies[0]!.phases.map(({ latencyWeight }) => latencyWeight).join(', ');
  const scope = `in “${experiment}”, ${phased.useCase}, ${phased.schedule}; latency weighs ${weights}`;
  return sweepCharts(plotter, sweep, 'phase', scope);
}

function sweepCharts(plotter: Plotter, sweep: Sweep, label: string, scope: string): Figure[] {
  const xs = sweep[0]!.points.map(({ x }) => x);
  const x = {
    label,
    ticks: label === 'phase' ? xs : 5,
    tickFormat: (tick: number) => String(tick),
  };
  const latencies = sweep.map(({ name, points }) => ({
    name,
    points: points.map(({ x, meanFctMs, meanFctIntervalMs: ms }) => ({
      x,
      y: meanFctMs / 1000,
      interval: ms && { low: ms.low / 1000, high: ms.high / 1000 },
    })),
  }));
  const accuracies = sweep.map(({ name, points }) => ({
    name,
    points: points.map((of) => ({
      x: of.x,
      y: of.meanAccuracy,
      interval: of.meanAccuracyInterval,
    })),
  }));
  return [
    sweepChart(plotter, `Mean latency ${scope}`, latencies, {
      x,
      y: { type: 'log', label: 'seconds', tickFormat: '~g', ticks: 5, nice: true },
    }),
    sweepChart(plotter, `Accuracy ${scope}`, accuracies, {
      x,
      y: { label: 'mean confidence', zero: true, nice: true, ticks: 6 },
    }),
  ];
}
