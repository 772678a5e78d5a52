import {
  headlineSection,
  introduction,
  questionsSection,
  type SelectionReport,
} from '../../selection/report/sections';
import { terminalTable } from './terminal-table';

export function printSelection(report: SelectionReport): void {
  console.log(introduction(report));
  for (const { title, table, notes } of [...headlineSection(report), ...questionsSection(report)]) {
    console.log([`\n${title}`, ...(table ? [terminalTable(table)] : []), ...notes].join('\n'));
  }
}
