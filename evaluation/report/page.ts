import { markup as html, type Markup } from '../../lib/markup';
import { clusterText, keepersText, overviewSection } from '../figure-sections';
import { isInService, type Outcome } from '../outcome';
import { verdictOn } from '../replay-section';
import { VERDICT_TITLE, verdictText } from '../verdict-text';
import { figureOf } from './figure';
import { pageOf, table } from './layout';
import type { LearningCurve } from './learning-curve';
import { learningChart } from './line-charts';
import { Plotter } from './plotter';
import { partOf, runSections, type Part, type ReportedRun } from './run-sections';
import { provenanceText } from './source';

/** Opens with each run's verdict, and then gives each run's figures. `learningCurves` is by policy. */
export async function reportPage(
  runs: readonly ReportedRun[],
  learningCurves: ReadonlyMap<string, LearningCurve>,
): Promise<string> {
  const plotter = await Plotter.load();
  const scenarios = [...new Set(runs.map(({ run }) => run.scenario))];
  const first = runs[0]!;
  const networks = [learningPart(learningCurves, plotter), modelsPart(runs)].flat();
  return pageOf(
    `${scenarios.join(', ')}, ${first.run.simulated ? 'simulated' : 'real'}`,
    html`<h1>
        WhiskRank: ${scenarios.length > 1 ? 'scenarios' : 'scenario'}
        ${scenarios.map((name) => `“${name}”`).join(', ')}
      </h1>
      ${runs.some(verdictText) && html`<h2>${VERDICT_TITLE}</h2>`}
      ${first.run.label === undefined ? oneRun(first, plotter) : severalRuns(runs, plotter)}
      ${networks.map(section)}`,
  );
}

function oneRun(run: ReportedRun, plotter: Plotter): Markup {
  return html`${verdict(run)} ${origin(run)} ${notesOf(run)}
  ${runSections(run, plotter).map(section)}`;
}

function severalRuns(runs: readonly ReportedRun[], plotter: Plotter): Markup {
  const verdicts = runs.map((of) =>
    subsection({ title: of.run.label!, body: html`${verdict(of)} ${origin(of)}` }),
  );
  const details = runs.map((of) => ({
    title: `${of.run.label} in detail`,
    body: html`${notesOf(of)} ${runSections(of, plotter).map(subsection)}`,
  }));
  return html`${verdicts} ${[partOf(overviewSection(runs)), ...details].map(section)}`;
}

function section({ title, body }: Part): Markup {
  return html`<h2>${title}</h2>
    ${body}`;
}

function subsection({ title, body }: Part): Markup {
  return html`<h3>${title}</h3>
    ${body}`;
}

function verdict(outcome: Outcome): Markup {
  const text = verdictText(outcome);
  if (!text) return html``;
  const startsEmpty = !isInService(outcome) && !outcome.comparison.replay;
  return html`<p class="answer">${text.answer}</p>
    ${table(text.table)} ${text.paragraphs.map((paragraph) => html`<p>${paragraph}</p>`)}
    ${startsEmpty && html`<p>This cluster has no warm-up, so the figures say little about one in service.</p>`}`;
}

function origin(outcome: Outcome): Markup {
  const { run, comparison } = outcome;
  const overrides = run.overrides?.length ? `Set: ${run.overrides.join(', ')}.` : '';
  return html`<p class="notice">${provenance(outcome)}</p>
    <p>
      Cluster: ${clusterText(run.cluster)}. ${overrides} ${keepersText(comparison) ?? ''} Arrivals:
      ${run.arrivals}. Episodes: ${run.episodes}, with ${comparison.policies[0]!.calls} calls in
      all, the same for every policy; seed ${run.seed}. ${comparison.intervalNote}
      ${provenanceText(run)}
    </p>`;
}

function notesOf({ notices }: ReportedRun): Markup[] {
  return notices.map((notice) => html`<p>Note: ${notice}</p>`);
}

function provenance({ run, comparison: { replay } }: Outcome): Markup {
  if (replay) {
    return html`<strong>All figures but the recorded ones are simulated.</strong>
      ${verdictOn(replay)}`;
  }
  const arrivals = run.synthetic ? ', on synthetic arrivals' : '';
  return run.simulated
    ? html`<strong>All figures are simulated${arrivals}.</strong> They rank policies, and do not
        predict the times of a real cluster.`
    : html`<strong>Measured on real OpenWhisk, with benchmark actions${arrivals}.</strong> Testbed:
        ${run.testbed}`;
}

function learningPart(curves: ReadonlyMap<string, LearningCurve>, plotter: Plotter): Part[] {
  if (curves.size === 0) return [];
  const figures = [...curves].map(([name, curve]) =>
    figureOf(learningChart(plotter, name, curve), "From the log of the network's training."),
  );
  const body = html`<p>
      These are of each network's own training, and not of this run. Lower is better.
    </p>
    <div class="panels">${figures}</div>`;
  return [{ title: 'Learning curves', body }];
}

function modelsPart(runs: readonly Outcome[]): Part[] {
  const policies = runs.flatMap(({ comparison }) => comparison.policies);
  const rows = [
    ...new Map(policies.flatMap(({ policy, model }) => (model ? [[policy, model]] : []))),
  ];
  if (rows.length === 0) return [];
  return [{ title: 'Models', body: table({ head: ['policy', 'SHA-256 of its file'], rows }) }];
}
