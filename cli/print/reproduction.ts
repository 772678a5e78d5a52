import type { TextTable } from '../../evaluation/tables';
import { terminalTable } from './terminal-table';
import {
  BASELINES,
  LEARNED,
  REFERENCE,
  type Percents,
} from '../../training/reproduction/published';
import type { ReproductionReport, WorkloadReport } from '../../training/reproduction/report';
import type { WithPublished, ResultTable } from '../../training/reproduction/results';

/** Hashing is 100 throughout, so its column shows its time instead. */
const PERCENT_COLUMNS = [...BASELINES.filter((name) => name !== REFERENCE), LEARNED];
const ABSENT = '-';

export function formatReproduction(report: ReproductionReport): string {
  const { singleEpisodes, episodesPerWorkload, repeats } = report.schedule;
  const unit = "mean completion time, % of hashing's";
  return [
    `Each cell is a simulated figure, then in brackets the paper's (${report.paper}).`,
    `Arrivals: ${report.arrivals}`,
    `Seed: ${report.seed}; repeats of each measurement: ${repeats}`,
    '\nTable III: the workloads',
    terminalTable(workloadTable(report.workloads)),
    ...report.tableIV.flatMap((table) => [
      `\nTable IV, ${table.workload} (${table.paperCluster} in the paper), simulated: ${unit}`,
      `Trained for ${singleEpisodes} episodes on this workload.`,
      ...resultLines(table, 'function', 'all calls'),
    ]),
    `\nTable V, simulated: ${unit}`,
    `Trained for ${episodesPerWorkload} episodes on each of these workloads.`,
    ...resultLines(report.tableV, 'workload', 'mean'),
    '\nDeviations from the paper',
    ...report.deviations.map((deviation) => `- ${deviation}`),
  ].join('\n');
}

function workloadTable(workloads: readonly WorkloadReport[]): TextTable {
  const sizes = ['calls', 'cpuSeconds', 'lengthSeconds'] as const;
  return {
    head: ['workload', 'calls', 'CPU time, s', 'length, s'],
    rows: workloads.map(({ name, simulated, paper }) => [
      name,
      ...sizes.map((size) => cell(simulated[size], paper[size], 0)),
    ]),
  };
}

function resultLines(table: ResultTable, rowKind: string, overallName: string): string[] {
  const { rows, overall, faasrankBestRows: best } = table;
  const text = terminalTable({
    head: [rowKind, 'calls', REFERENCE, ...PERCENT_COLUMNS],
    rows: [
      ...rows.map((row) => [
        row.name,
        String(row.calls),
        row.hashingMeanFctMs === null ? ABSENT : `${(row.hashingMeanFctMs / 1000).toFixed(2)} s`,
        ...percentCells(row),
      ]),
      [overallName, '', '', ...percentCells(overall)],
    ],
  });
  const wins = `${best.simulated} (${best.paper}) of ${rows.length} ${rowKind}s`;
  return [text, `${LEARNED} is the fastest for ${wins}.`];
}

function percentCells({ simulated, paper }: WithPublished<Percents>): string[] {
  return PERCENT_COLUMNS.map((name) => cell(simulated[name], paper[name], 1));
}

function cell(simulated: number | undefined, paper: number | undefined, decimals: number): string {
  return `${simulated?.toFixed(decimals) ?? ABSENT} (${paper?.toFixed(decimals) ?? ABSENT})`;
}
