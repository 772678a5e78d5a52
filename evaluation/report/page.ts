import { markup as html, type Markup } from '../../lib/markup';
import type { Published } from '../../workloads/scenario';
import type { Comparison } from '../comparison';
import { objectiveSections } from '../objective-tables';
import { replaySection, verdictOn } from '../replay-section';
import { comparisonTable, fairnessCaption, fairnessTable } from '../tables';
import { Charts, type Axes } from './charts';
import { figure, pageOf, table } from './layout';
import type { LearningCurve } from './learning-curve';
import type { Point, PolicySeries } from './series';

const MAX_FAIRNESS_ROWS = 40;
const MAX_QUOTIENT_SHOWN = 2;
/** The columns of names, calls and the reference's mean come before the percentages. */
const FIRST_PERCENT_COLUMN = 3;

export interface Report {
  readonly run: {
    readonly simulated: boolean;
    /** Of a real run. */
    readonly testbed?: string;
    readonly scenario: string;
    readonly arrivals: string;
    readonly synthetic: boolean;
    readonly episodes: number;
    readonly seed: number;
    readonly published?: Published;
  };
  readonly notices: readonly string[];
  readonly comparison: Comparison;
  /** By policy, like `learningCurves`. */
  readonly series: ReadonlyMap<string, PolicySeries>;
  readonly learningCurves: ReadonlyMap<string, LearningCurve>;
}

export async function reportPage(report: Report): Promise<string> {
  const charts = await Charts.load();
  const { run, comparison } = report;
  const title = `${run.scenario}, ${run.simulated ? 'simulated' : 'real'}`;
  const isWithheld = Boolean(comparison.replay?.withheld);
  return pageOf(
    title,
    html`${introduction(report)} ${historySection(comparison)} ${objectivesSections(report)}
      ${runsSection(report, charts)}
      <h2>Completion time</h2>
      <p>From a call's arrival to its result, over all calls. ${comparison.intervalNote}</p>
      ${table(comparisonTable(comparison))}
      ${isWithheld ? html`` : charts.differences(comparison.policies, comparison.reference)}
      ${isWithheld ? html`` : [distributionSection(report, charts), inFlightSection(report, charts)]}
      ${loadSection(report, charts)} ${isWithheld ? html`` : fairnessSection(comparison)}
      ${learningSection(report, charts)} ${modelsSection(comparison)}`,
  );
}

function introduction({ run, notices, comparison }: Report): Markup {
  return html`<h1>WhiskRank: scenario “${run.scenario}”</h1>
    <p class="notice">${provenance(run, comparison)}</p>
    <p>
      Arrivals: ${run.arrivals}. Episodes: ${run.episodes}, with ${comparison.policies[0]!.calls}
      calls in all, the same for every policy; seed ${run.seed}.
    </p>
    ${notices.map((notice) => html`<p>Note: ${notice}</p>`)}`;
}

function provenance(
  { simulated, synthetic, testbed = '' }: Report['run'],
  { replay }: Comparison,
): Markup {
  if (replay) {
    return html`<strong>All figures but the recorded ones are simulated.</strong>
      ${verdictOn(replay)}`;
  }
  const arrivals = synthetic ? ', on synthetic arrivals' : '';
  return simulated
    ? html`<strong>All figures are simulated${arrivals}.</strong> They rank policies, and do not
        predict the times of a real cluster.`
    : html`<strong>Measured on real OpenWhisk, with benchmark actions${arrivals}.</strong> Testbed:
        ${testbed}`;
}

function historySection({ replay }: Comparison): Markup {
  if (!replay) return html``;
  const section = replaySection(replay);
  return html`<h2>${section.title}</h2>
    ${table(section.table)} ${section.notes.map((note) => html`<p>${note}</p>`)}`;
}

function objectivesSections({ comparison, run }: Report): Markup[] {
  return objectiveSections(comparison, run.published).map(
    (section) =>
      html`<h2>${section.title}</h2>
        ${table(section.table)} ${section.notes.map((note) => html`<p>${note}</p>`)}`,
  );
}

function runsSection({ series }: Report, charts: Charts): Markup {
  const figures = [...series]
    .filter(([, { runs }]) => runs.length > 0)
    .map(([policy, { runs }]) => figure(policy, charts.runs(runs, MAX_QUOTIENT_SHOWN)));
  if (figures.length === 0) return html``;
  return html`<h2>QoS quotient and actions</h2>
    <p>
      Each run of the first episode: its end-to-end time over its target, which is the red line, and
      the action that came before it. Below, a “call” is a whole run.
    </p>
    <div class="panels">${figures}</div>`;
}

function distributionSection(report: Report, charts: Charts): Markup {
  const lines = linesOf(report, (series) => series.distribution());
  return html`<h2>Distribution of completion times</h2>
    <p>The share of calls done within a time; further left is faster. ${legend(report)}</p>
    ${panels(report, charts, lines, {
      x: { type: 'log', label: 'seconds', domain: extent(lines, 0), ticks: 3, tickFormat: '~g' },
      y: { label: 'calls (%)', domain: [0, 100] },
    })}`;
}

function inFlightSection(report: Report, charts: Charts): Markup {
  const lines = linesOf(report, (series) => series.inFlight);
  return html`<h2>Calls in flight</h2>
    <p>Calls that have arrived and not completed, in the first episode. ${legend(report)}</p>
    ${panels(report, charts, lines, {
      x: { label: 'seconds', domain: extent(lines, 0), ticks: 5 },
      y: { label: 'calls', domain: [0, extent(lines, 1)[1]], nice: true, tickFormat: shortCount },
    })}`;
}

function shortCount(count: number): string {
  return count < 1000 ? String(count) : `${count / 1000}k`;
}

function loadSection(report: Report, charts: Charts): Markup {
  const loads = linesOf(report, (series) => series.load());
  const ranks = extent(loads, 0)[1];
  // Each rank is a step of full width, and an invoker that a policy never used is drawn at zero.
  const steps = (load: readonly Point[]): Point[] =>
    Array.from({ length: ranks + 2 }, (_, at) => {
      const rank = Math.min(Math.max(at, 1), ranks);
      return [Math.min(Math.max(at, 0.5), ranks + 0.5), load[rank - 1]?.[1] ?? 0];
    });
  const lines = new Map([...loads].map(([policy, load]) => [policy, steps(load)]));
  return html`<h2>Load per invoker</h2>
    <p>
      The share of calls that each episode's busiest invoker took, its second busiest, and so on.
      ${legend(report)}
    </p>
    ${panels(report, charts, lines, {
      x: { label: 'invoker, busiest first', ticks: Math.min(5, ranks), tickFormat: 'd' },
      y: { label: 'calls (%)', domain: [0, extent(lines, 1)[1]], nice: true },
      curve: 'step',
    })}`;
}

function fairnessSection(comparison: Comparison): Markup {
  const cells = fairnessTable(comparison, MAX_FAIRNESS_ROWS);
  // The last row holds counts.
  const isSlower = (cell: string, row: number, column: number): boolean =>
    column >= FIRST_PERCENT_COLUMN && row < cells.rows.length - 1 && Number(cell) > 100;
  return html`<h2>Fairness</h2>
    <p>${fairnessCaption(comparison, MAX_FAIRNESS_ROWS)} Shaded cells are slower.</p>
    ${table(cells, isSlower)}`;
}

function learningSection({ learningCurves }: Report, charts: Charts): Markup {
  if (learningCurves.size === 0) return html``;
  const figures = [...learningCurves].map(([name, curve]) =>
    figure(name, charts.learningCurve(curve)),
  );
  return html`<h2>Learning curves</h2>
    <p>Mean completion time during each network's own training, not this run; lower is better.</p>
    <div class="panels">${figures}</div>`;
}

function modelsSection({ policies }: Comparison): Markup {
  const rows = policies.flatMap(({ policy, model }) => (model ? [[policy, model]] : []));
  if (rows.length === 0) return html``;
  return html`<h2>Models</h2>
    ${table({ head: ['policy', 'SHA-256 of its file'], rows })}`;
}

type Lines = ReadonlyMap<string, readonly Point[]>;

function linesOf({ series }: Report, pick: (series: PolicySeries) => readonly Point[]): Lines {
  return new Map([...series].map(([policy, ofPolicy]) => [policy, pick(ofPolicy)]));
}

/** Over all policies, so that their panels share a scale. */
function extent(lines: Lines, axis: 0 | 1): [number, number] {
  const values = [...lines.values()].flat().map((point) => point[axis]);
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function legend({ comparison }: Report): string {
  return comparison.policies.length > 1 ? `Grey is ${comparison.reference}.` : '';
}

function panels({ comparison }: Report, charts: Charts, lines: Lines, axes: Axes): Markup {
  const reference = lines.get(comparison.reference)!;
  const figures = [...lines]
    .filter(([policy]) => policy !== comparison.reference || lines.size === 1)
    .map(([policy, line]) => figure(policy, charts.panel(line, reference, axes)));
  return html`<div class="panels">${figures}</div>`;
}
