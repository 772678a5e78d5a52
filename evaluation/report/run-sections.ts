import { markup as html, type Markup } from '../../lib/markup';
import type { Comparison } from '../comparison';
import {
  COLD_STARTS_TITLE,
  COMPLETION_TITLE,
  DELAY_TITLE,
  figureSections,
} from '../figure-sections';
import { objectiveSections } from '../objective-tables';
import type { Outcome } from '../outcome';
import { replaySection } from '../replay-section';
import { fairnessCaption, fairnessTable, type Section } from '../tables';
import type { Axes, Charts } from './charts';
import { figure, table } from './layout';
import { causesFigure, tailsFigure } from './overlays';
import type { Point, PolicySeries } from './series';

const MAX_FAIRNESS_ROWS = 40;
const MAX_QUOTIENT_SHOWN = 2;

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
export function runSections(report: ReportedRun, charts: Charts): Part[] {
  const { run, comparison, series } = report;
  const { replay, policies, reference } = comparison;
  const chartsByTitle: Record<string, () => Markup> = {
    [DELAY_TITLE]: () => tailsFigure(comparison, series, charts),
    [COLD_STARTS_TITLE]: () => causesFigure(comparison, charts),
    [COMPLETION_TITLE]: () => charts.differences(policies, reference),
  };
  const tables = [
    ...(replay ? [partOf(replaySection(replay))] : []),
    ...objectiveSections(comparison, run.published).map((section) => partOf(section)),
    ...runsSection(report, charts),
    ...figureSections(report).map((section) =>
      partOf(section, replay?.withheld ? undefined : chartsByTitle[section.title]?.()),
    ),
  ];
  if (replay?.withheld) return [...tables, loadSection(report, charts)];
  const drawn = [distributionSection, inFlightSection, loadSection];
  return [...tables, ...drawn.map((draw) => draw(report, charts)), fairnessSection(comparison)];
}

export function partOf({ title, table: cells, notes }: Section, chart?: Markup): Part {
  return {
    title,
    body: html`${table(cells)} ${notes.map((note) => html`<p>${note}</p>`)} ${chart}`,
  };
}

function runsSection({ series }: ReportedRun, charts: Charts): Part[] {
  const figures = [...series]
    .map(([policy, ofPolicy]) => [policy, ofPolicy.runs()] as const)
    .filter(([, runs]) => runs.length > 0)
    .map(([policy, runs]) => figure(policy, charts.runs(runs, MAX_QUOTIENT_SHOWN)));
  if (figures.length === 0) return [];
  const body = html`<p>
      Each run of the first episode: its end-to-end time over its target, which is the red line, and
      the action that came before it. Below, a “call” is a whole run.
    </p>
    <div class="panels">${figures}</div>`;
  return [{ title: 'QoS quotient and actions', body }];
}

function distributionSection(report: ReportedRun, charts: Charts): Part {
  const lines = linesOf(report, (series) => series.distribution());
  const body = html`<p>
      The share of calls done within a time; further left is faster. ${legend(report)}
    </p>
    ${panels(report, charts, lines, {
      x: { type: 'log', label: 'seconds', domain: extent(lines, 0), ticks: 3, tickFormat: '~g' },
      y: { label: 'calls (%)', domain: [0, 100] },
    })}`;
  return { title: 'Distribution of completion times', body };
}

function inFlightSection(report: ReportedRun, charts: Charts): Part {
  const lines = linesOf(report, (series) => series.inFlight());
  const body = html`<p>
      Calls that have arrived and not completed, in the first episode. ${legend(report)}
    </p>
    ${panels(report, charts, lines, {
      x: { label: 'seconds', domain: extent(lines, 0), ticks: 5 },
      y: { label: 'calls', domain: [0, extent(lines, 1)[1]], nice: true, tickFormat: shortCount },
    })}`;
  return { title: 'Calls in flight', body };
}

function shortCount(count: number): string {
  return count < 1000 ? String(count) : `${count / 1000}k`;
}

function loadSection(report: ReportedRun, charts: Charts): Part {
  const loads = linesOf(report, (series) => series.load());
  const ranks = extent(loads, 0)[1];
  // Each rank is a step of full width, and an invoker that a policy never used is drawn at zero.
  const steps = (load: readonly Point[]): Point[] =>
    Array.from({ length: ranks + 2 }, (_, at) => {
      const rank = Math.min(Math.max(at, 1), ranks);
      return [Math.min(Math.max(at, 0.5), ranks + 0.5), load[rank - 1]?.[1] ?? 0];
    });
  const lines = new Map([...loads].map(([policy, load]) => [policy, steps(load)]));
  const body = html`<p>
      The share of calls that each episode's busiest invoker took, its second busiest, and so on.
      ${legend(report)}
    </p>
    ${panels(report, charts, lines, {
      x: { label: 'invoker, busiest first', ticks: Math.min(5, ranks), tickFormat: 'd' },
      y: { label: 'calls (%)', domain: [0, extent(lines, 1)[1]], nice: true },
      curve: 'step',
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

function legend({ comparison }: ReportedRun): string {
  return comparison.policies.length > 1 ? `Grey is ${comparison.reference}.` : '';
}

function panels({ comparison }: ReportedRun, charts: Charts, lines: Lines, axes: Axes): Markup {
  const reference = lines.get(comparison.reference)!;
  const figures = [...lines]
    .filter(([policy]) => policy !== comparison.reference || lines.size === 1)
    .map(([policy, line]) => figure(policy, charts.panel(line, reference, axes)));
  return html`<div class="panels">${figures}</div>`;
}
