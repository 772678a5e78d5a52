import { markup as html, type Markup } from '../../lib/markup';
import { Charts, NAMED_COLOURS } from '../../evaluation/report/charts';
import { figure, pageOf, table } from '../../evaluation/report/layout';
import type { Point } from '../../evaluation/report/series';
import type { CaseResult } from './compare-selectors';
import {
  caseTable,
  headlineSection,
  introduction,
  questionsSection,
  variedLabels,
  type Section,
  type SelectionReport,
} from './sections';

type Figures = { readonly meanFctMs: number; readonly meanAccuracy: number };
/** For each selector, its figures along one axis. */
type Sweep = readonly (readonly (readonly [number, Figures])[])[];

export async function selectionPage(report: SelectionReport): Promise<string> {
  const charts = await Charts.load();
  const experiments = [...new Set(report.cases.map(({ experiment }) => experiment))];
  return pageOf(
    `${report.scenario}, simulated`,
    html`<h1>WhiskRank: scenario “${report.scenario}”</h1>
      <p class="notice"><strong>All figures are simulated.</strong> ${introduction(report)}</p>
      ${headlineSection(report).map((section) => sectionOf(section, [section.notes.join(' ')]))}
      ${questionsSection(report).map((section) => sectionOf(section, section.notes))}
      ${experiments.map((name) => experimentSection(name, report, charts))}`,
  );
}

function sectionOf(section: Section, paragraphs: readonly string[]): Markup {
  return html`<h2>${section.title}</h2>
    ${section.table ? table(section.table) : ''} ${paragraphs.map((text) => html`<p>${text}</p>`)}`;
}

function experimentSection(name: string, report: SelectionReport, charts: Charts): Markup {
  const cases = report.cases.filter(({ experiment }) => experiment === name);
  const legend = report.policies.map(
    ({ policy }, index) => html`<b style="color: ${NAMED_COLOURS[index]!}">● ${policy}</b> `,
  );
  const panels = panelsOf(cases, charts);
  return html`<h2>Experiment “${name}”</h2>
    <p>${panels.length > 0 ? legend : ''}</p>
    <div class="panels">${panels}</div>
    <details>
      <summary>Each case</summary>
      ${table(caseTable(cases, report.reference))}
    </details>`;
}

/** A sweep of one number, or else the first case whose weights change. */
function panelsOf(cases: readonly CaseResult[], charts: Charts): Markup[] {
  const [label, ...others] = variedLabels(cases);
  if (others.length === 0 && (label === 'size' || label === 'concurrency')) {
    const sweep = cases[0]!.policies.map((_, index) =>
      cases.map((result) => [result[label], result.policies[index]!] as const),
    );
    return drawSweep(sweep, label, `by ${label}`, charts);
  }
  const phased = cases.find(({ policies }) => policies[0]!.phases.length > 1);
  if (!phased) return [];
  const sweep = phased.policies.map(({ phases }) =>
    phases.map((phase, index) => [index + 1, phase] as const),
  );
  const weights = phased.policies[0]!.phases.map(({ latencyWeight }) => latencyWeight).join(', ');
  const caption = `in ${phased.useCase}, ${phased.schedule}; latency weighs ${weights}`;
  return drawSweep(sweep, 'phase', caption, charts);
}

function drawSweep(sweep: Sweep, label: string, caption: string, charts: Charts): Markup[] {
  const x = { label, ticks: 5, tickFormat: 'd' };
  const lines = (pick: (figures: Figures) => number): Point[][] =>
    sweep.map((points) => points.map(([at, figures]) => [at, pick(figures)]));
  const latency = charts.lines(
    lines(({ meanFctMs }) => meanFctMs / 1000),
    { x, y: { type: 'log', label: 'seconds', tickFormat: '~g', ticks: 5 } },
  );
  const accuracy = charts.lines(
    lines(({ meanAccuracy }) => meanAccuracy),
    { x, y: { label: 'confidence', zero: true, nice: true } },
  );
  return [figure(`Mean latency ${caption}`, latency), figure(`Accuracy ${caption}`, accuracy)];
}
