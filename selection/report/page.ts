import { markup as html, type Markup } from '../../lib/markup';
import { figures, pageOf, table } from '../../evaluation/report/layout';
import { Plotter } from '../../evaluation/report/plotter';
import { provenanceText, sourceOf } from '../../evaluation/report/source';
import { experimentCharts, headlineCharts } from './charts';
import {
  caseTable,
  headlineSection,
  introduction,
  questionsSection,
  type Section,
  type SelectionReport,
} from './sections';

export async function selectionPage(report: SelectionReport): Promise<string> {
  const plotter = await Plotter.load();
  const experiments = [...new Set(report.cases.map(({ experiment }) => experiment))];
  const [overall, byUseCase] = headlineSection(report).map((section) =>
    sectionOf(section, [section.notes.join(' ')]),
  );
  return pageOf(
    `${report.scenario}, simulated`,
    html`<h1>WhiskRank: scenario “${report.scenario}”</h1>
      <p class="notice">
        <strong>All figures are simulated.</strong> ${introduction(report)}
        ${provenanceText(report)}
      </p>
      ${overall} ${figures(headlineCharts(plotter, report), sourceOf(report))} ${byUseCase}
      ${questionsSection(report).map((section) => sectionOf(section, section.notes))}
      ${experiments.map((name) => experimentSection(name, report, plotter))}`,
  );
}

function sectionOf(section: Section, paragraphs: readonly string[]): Markup {
  return html`<h2>${section.title}</h2>
    ${section.table ? table(section.table) : ''} ${paragraphs.map((text) => html`<p>${text}</p>`)}`;
}

function experimentSection(name: string, report: SelectionReport, plotter: Plotter): Markup {
  const cases = report.cases.filter(({ experiment }) => experiment === name);
  return html`<h2>Experiment “${name}”</h2>
    ${figures(experimentCharts(plotter, cases), sourceOf(report))}
    <details>
      <summary>Each case</summary>
      ${table(caseTable(cases, report.reference))}
    </details>`;
}
