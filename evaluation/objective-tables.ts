import type { Published } from '../workloads/scenario';
import type { Comparison, PolicySummary } from './comparison';
import { percent, signedPercent, type Section } from './tables';

export const OBJECTIVES_TITLE = 'Beyond completion time';

const MAX_FUNCTION_ROWS = 20;
const COLUMNS = [
  { head: 'missed deadlines', figure: 'deadlineMissRate', format: percent },
  { head: 'energy', figure: 'energyKwh', format: (kwh: number) => `${kwh.toPrecision(3)} kWh` },
  { head: 'nodes used', figure: 'nodesUsedShare', format: percent },
  { head: 'QoS quotient', figure: 'meanQosQuotient', format: (mean: number) => mean.toFixed(2) },
  { head: 'replicas', figure: 'meanReplicas', format: (mean: number) => mean.toFixed(1) },
  { head: 'invokers', figure: 'meanInvokers', format: (mean: number) => mean.toFixed(1) },
] as const;

/** For the terminal and the report alike. None for a scenario about completion time alone. */
export function objectiveSections(comparison: Comparison, published?: Published): Section[] {
  return [
    summarySection(comparison),
    deadlinesSection(comparison),
    published && publishedSection(comparison, published),
  ].filter((section) => section !== undefined);
}

function summarySection({ policies }: Comparison): Section | undefined {
  const columns = COLUMNS.filter(({ figure }) => policies.some((row) => row[figure] !== undefined));
  if (columns.length === 0) return undefined;
  const rows = policies.map((row) => [
    row.policy,
    ...columns.map(({ figure, format }) =>
      row[figure] === undefined ? 'unknown' : format(row[figure]),
    ),
  ]);
  const hasEnergy = columns.some(({ figure }) => figure === 'energyKwh');
  return {
    title: OBJECTIVES_TITLE,
    table: { head: ['policy', ...columns.map(({ head }) => head)], rows },
    notes: hasEnergy
      ? [
          "Energy is an estimate from the scenario's figures: an episode's runs, above the idle draw.",
        ]
      : [],
  };
}

function deadlinesSection({ policies }: Comparison): Section | undefined {
  const missRates = policies.map(({ deadlines = [] }) => {
    return new Map(deadlines.map((row) => [row.function, row.missed / row.calls]));
  });
  const worstOf = (name: string): number => Math.max(...missRates.map((of) => of.get(name) ?? 0));
  const functions = [...(policies[0]!.deadlines ?? [])];
  if (functions.length === 0) return undefined;
  const isOfRuns = policies[0]!.meanReplicas !== undefined;
  const shown = functions
    .sort((a, b) => worstOf(b.function) - worstOf(a.function))
    .slice(0, MAX_FUNCTION_ROWS);
  return {
    title: isOfRuns ? 'Runs over each target' : 'Missed deadlines by function',
    table: {
      head: [
        ...(isOfRuns ? ['target', 'runs'] : ['function', 'calls']),
        ...policies.map(({ policy }) => policy),
      ],
      rows: shown.map(({ function: name, calls }) => [
        name,
        String(calls),
        ...missRates.map((of) => (of.has(name) ? percent(of.get(name)!) : '')),
      ]),
      keyColumns: 2,
    },
    notes: shown.length < functions.length ? [`These are the ${shown.length} that miss most.`] : [],
  };
}

function publishedSection({ policies }: Comparison, published: Published): Section | undefined {
  const [ours, theirs] = [published.policy, published.against].map((name) =>
    policies.find(({ policy }) => policy === name),
  );
  if (!ours || !theirs) return undefined;
  const change = (figureOf: (row: PolicySummary) => number | undefined): string => {
    const ratio = figureOf(ours)! / figureOf(theirs)!;
    return Number.isFinite(ratio) ? `${signedPercent(ratio - 1)} %` : 'none';
  };
  const stated = (share: number): string => `${Math.round(100 * share)} %`;
  return {
    title: `${ours.policy} against ${theirs.policy}, beside ${published.source}`,
    table: {
      head: ['', 'here', 'published'],
      rows: [
        ['dynamic energy', change((row) => row.energyKwh), stated(published.energyChange)],
        ['missed deadlines', change((row) => row.deadlineMissRate), stated(published.missesChange)],
        [
          'nodes used',
          percent(ours.nodesUsedShare ?? 0),
          `under ${stated(published.nodesUsedShare)}`,
        ],
      ],
    },
    notes: published.differences,
  };
}
