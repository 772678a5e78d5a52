import { markup as html, type Markup } from '../../lib/markup';
import type { Comparison } from '../comparison';
import {
  COLD_STARTS_TITLE,
  COMPLETION_TITLE,
  DELAY_TITLE,
  figureSections,
} from '../figure-sections';
import { OBJECTIVES_TITLE, objectiveSections } from '../objective-tables';
import type { Outcome } from '../outcome';
import { replaySection } from '../replay-section';
import { fairnessCaption, fairnessTable, type Section } from '../tables';
import type { Figure } from './figure';
import { figures, table } from './layout';
import { panelChart, runsChart, type PanelAxes } from './line-charts';
import { objectiveCharts } from './objective-charts';
import { causesFigures, differencesFigure, tailsFigures } from './overlays';
import type { Plotter } from './plotter';
import type { Point, PolicySeries } from './series';
import { sourceOf } from './source';

const MAX_FAIRNESS_ROWS = 40;

export interface ReportedRun extends Outcome {
  readonly notices: readonly string[];
  /** By policy. */
  readonly series: ReadonlyMap<string, PolicySeries>;
}

export interface Part {
  readonly title: string;
  readonly body: Markup;
}

/** One run's tables and charts. If its forecast is withheld, none of them compares the policies. */
export function runSections(report: ReportedRun, plotter: Plotter): Part[] {
  const { run, comparison, series } = report;
  const { replay } = comparison;
  const chartsByTitle: Record<string, () => Figure[]> = {
    [OBJECTIVES_TITLE]: () => objectiveCharts(plotter, comparison),
    [DELAY_TITLE]: () => tailsFigures(plotter, comparison, series),
    [COLD_STARTS_TITLE]: () => causesFigures(plotter, comparison),
    [COMPLETION_TITLE]: () => [differencesFigure(plotter, comparison)],
  };
  const charted = (section: Section): Part => {
    const charts = replay?.withheld ? [] : (chartsByTitle[section.title]?.() ?? []);
    return partOf(section, figures(charts, sourceOf(run)));
  };
  const tables = [
    ...(replay ? [partOf(replaySection(replay))] : []),
    ...objectiveSections(comparison, run.published).map(charted),
    ...runsSection(report, plotter),
    ...figureSections(report).map(charted),
  ];
  if (replay?.withheld) return [...tables, loadSection(report, plotter)];
  // Where calls never overlap, as a workflow's runs seldom do, that chart would be a solid block.
  const callsOverlap =
    extent(
      linesOf(report, (of) => of.inFlight()),
      1,
    )[1] > 1;
  const drawn = [distributionSection, ...(callsOverlap ? [inFlightSection] : []), loadSection];
  return [...tables, ...drawn.map((draw) => draw(report, plotter)), fairnessSection(comparison)];
}

export function partOf({ title, table: cells, notes }: Section, chart?: Markup): Part {
  return {
    title,
    body: html`${table(cells)} ${notes.map((note) => html`<p>${note}</p>`)} ${chart}`,
  };
}

function runsSection({ run, series }: ReportedRun, plotter: Plotter): Part[] {
  const drawn = [...series]
    .map(([policy, ofPolicy]) => [policy, ofPolicy.runs()] as const)
    .filter(([, runs]) => runs.length > 0)
    .map(([policy, runs]) => runsChart(plotter, policy, runs));
  if (drawn.length === 0) return [];
  const body = html`<p>
      Each run of the first episode: its end-to-end time over its target, which is the red line, and
      the action that came before it. Below, a “call” is a whole run.
    </p>
    ${figures(drawn, sourceOf(run))}`;
  return [{ title: 'QoS quotient and actions', body }];
}

function distributionSection(report: ReportedRun, plotter: Plotter): Part {
  const lines = linesOf(report, (series) => series.distribution());
  const body = html`<p>The share of calls done within a time; further left is faster.</p>
    ${panels(report, plotter, 'completion times', lines, {
      x: { type: 'log', label: 'seconds', domain: extent(lines, 0), ticks: 3, tickFormat: '~g' },
      y: { label: 'calls done (%)', domain: [0, 100] },
    })}`;
  return { title: 'Distribution of completion times', body };
}

function inFlightSection(report: ReportedRun, plotter: Plotter): Part {
  const lines = linesOf(report, (series) => series.inFlight());
  const body = html`<p>Calls that have arrived and not completed, in the first episode.</p>
    ${panels(report, plotter, 'calls in flight', lines, {
      x: { label: 'seconds', domain: extent(lines, 0), ticks: 3 },
      y: { label: 'calls', domain: [0, extent(lines, 1)[1]], nice: true, tickFormat: shortCount },
    })}`;
  return { title: 'Calls in flight', body };
}

function shortCount(count: number): string {
  return count < 1000 ? String(count) : `${count / 1000}k`;
}

function loadSection(report: ReportedRun, plotter: Plotter): Part {
  const loads = linesOf(report, (series) => series.load());
  const ranks = extent(loads, 0)[1];
  // Each rank is a step of full width, and an invoker that a policy never used is drawn at zero.
  const steps = (load: readonly Point[]): Point[] =>
    Array.from({ length: ranks }, (_, at): Point[] => {
      const percent = load[at]?.[1] ?? 0;
      return [
        [at + 0.5, percent],
        [at + 1.5, percent],
      ];
    }).flat();
  const body = html`<p>
      The share of calls that each episode's busiest invoker took, its second busiest, and so on.
    </p>
    ${panels(report, plotter, 'load per invoker', loads, {
      x: { label: 'invoker, busiest first', ticks: Math.min(5, ranks), tickFormat: 'd' },
      y: { label: 'calls (%)', domain: [0, extent(loads, 1)[1]], nice: true },
      shape: steps,
    })}`;
  return { title: 'Load per invoker', body };
}

function fairnessSection(comparison: Comparison): Part {
  const cells = fairnessTable(comparison, MAX_FAIRNESS_ROWS);
  // The last row holds counts.
  const isSlower = (cell: string, row: number, column: number): boolean =>
    column >= cells.keyColumns! && row < cells.rows.length - 1 && Number(cell) > 100;
  const body = html`<p>
      ${fairnessCaption(comparison, MAX_FAIRNESS_ROWS)} Shaded cells are slower.
    </p>
    ${table(cells, isSlower)}`;
  return { title: 'Fairness', body };
}

type Lines = ReadonlyMap<string, readonly Point[]>;

function linesOf({ series }: ReportedRun, pick: (series: PolicySeries) => readonly Point[]): Lines {
  return new Map([...series].map(([policy, ofPolicy]) => [policy, pick(ofPolicy)]));
}

/** Over all policies, so that their panels share a scale. */
function extent(lines: Lines, axis: 0 | 1): [number, number] {
  const values = [...lines.values()].flat().map((point) => point[axis]);
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function panels(
  { run, comparison }: ReportedRun,
  plotter: Plotter,
  subject: string,
  lines: Lines,
  axes: PanelAxes,
): Markup {
  const reference = { name: comparison.reference, points: lines.get(comparison.reference)! };
  const drawn = [...lines]
    .filter(([name]) => name !== reference.name || lines.size === 1)
    .map(([name, points]) => panelChart(plotter, subject, [{ name, points }, reference], axes));
  return figures(drawn, sourceOf(run));
}
