import type { PaperWorkload, WorkloadSize } from '../../workloads/paper-workloads';
import type { PolicySummary } from '../../evaluation/comparison';
import type { Provenance } from '../../evaluation/provenance';
import { listDeviations } from './deviations';
import { PAPER_CREDIT } from './published';
import {
  tableIV,
  tableV,
  type WithPublished,
  type ResultTable,
  type SingleWorkloadTable,
  type WorkloadComparison,
} from './results';
import type { Schedule } from './schedule';

export interface MeasuredWorkload extends PaperWorkload {
  readonly comparison: WorkloadComparison['comparison'];
}

export interface Measurements {
  readonly single: readonly MeasuredWorkload[];
  readonly multi: readonly MeasuredWorkload[];
}

export interface ReproductionRun extends Provenance {
  readonly arrivals: string;
  readonly seed: number;
  readonly schedule: Schedule;
}

export interface WorkloadReport extends WithPublished<WorkloadSize> {
  readonly name: string;
  readonly matches: boolean;
  readonly policies: readonly PolicySummary[];
}

/** What `--json` prints, and what the tables are drawn from. */
export interface ReproductionReport extends ReproductionRun {
  readonly simulated: true;
  readonly paper: string;
  readonly workloads: readonly WorkloadReport[];
  readonly tableIV: readonly SingleWorkloadTable[];
  readonly tableV: ResultTable;
  readonly deviations: readonly string[];
}

export function reproductionReport(
  run: ReproductionRun,
  { single, multi }: Measurements,
): ReproductionReport {
  const all = [...single, ...multi];
  return {
    simulated: true,
    paper: PAPER_CREDIT,
    ...run,
    workloads: all.map(({ target: { name, ...paper }, size, matches, comparison }) => ({
      name,
      simulated: size,
      paper,
      matches,
      policies: comparison.policies,
    })),
    tableIV: single.map(named).map(tableIV),
    tableV: tableV(multi.map(named)),
    deviations: listDeviations(run.schedule, all),
  };
}

function named({ target, comparison }: MeasuredWorkload): WorkloadComparison {
  return { workload: target.name, comparison };
}
