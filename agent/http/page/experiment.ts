import { setImmediate as giveWay } from 'node:timers/promises';
import { OVERALL_FIGURES, type Breakdown } from '../../../core/experiment/breakdown';
import { FIGURE_NAMES, type Figure, type FigureName } from '../../../core/experiment/figures';
import type { ExperimentReport } from '../../../core/experiment/report';
import {
  conclusionOf,
  FIGURE_TITLES,
  figureText,
  FINDINGS,
  NAMES_NOTE,
  namesCaption,
  NO_BREAKDOWN,
  overallCaption,
} from '../../../core/experiment/wording';
import { markup, type Content, type Markup } from '../../../lib/markup';
import type { ExperimentReading } from '../../experiment-watch';
import { formatCount, formatShare, plural } from '../../monitoring/wording';
import { badge, table, NAME_SHOWN } from './parts';

const TONES = {
  'too-few-calls': 'plain',
  'too-few-pairs': 'plain',
  inconclusive: 'plain',
  'model-better': 'good',
  'model-worse': 'bad',
} as const;
const MEAN_VERDICTS = {
  'too-few-pairs': 'too-few-pairs',
  inconclusive: 'inconclusive',
  'model-faster': 'model-better',
  'model-slower': 'model-worse',
} as const;

/** The page is drawn every second, and a reading changes far less often. */
const drawn = new WeakMap<ExperimentReading, Promise<Markup>>();

/** Nothing while there is no tally. */
export async function experimentOf(reading: ExperimentReading): Promise<Content> {
  if (!reading.report && !reading.failure) return false;
  if (!drawn.has(reading)) drawn.set(reading, sectionOf(reading));
  return drawn.get(reading);
}

async function sectionOf({ report, atMs, failure }: ExperimentReading): Promise<Markup> {
  const warning = failure && markup`<p class="notice warn">Cannot read the tally: ${failure}.</p>`;
  if (!report) return markup`<h2>Experiment</h2>${warning}`;
  const { sinceMs, windowMs, pairs, full, breakdown } = report;
  const notes = [
    `begun ${dateOf(sinceMs)}`,
    `${plural(pairs, 'pair')} of ${windowMs / 1000} s windows`,
    ...(full ? ['the tally is full'] : []),
    `as of ${dateOf(atMs)}`,
  ];
  return markup`<h2>Experiment <small>${notes.join(' · ')}</small></h2>${warning}
<p class="notice ${TONES[MEAN_VERDICTS[report.verdict]]}">${conclusionOf(report).join(' ')}</p>
${pairs > 0 && overallOf(report)}${breakdown && (await namesOf(breakdown))}`;
}

function overallOf(report: ExperimentReport): Markup {
  const { stock, model, difference, interval, verdict, fallbackShare, breakdown } = report;
  const mean: Figure = {
    stock: stock.meanFctMs,
    model: model.meanFctMs,
    difference,
    interval,
    verdict: MEAN_VERDICTS[verdict],
  };
  const rows = [overallRow('meanFctMs', mean)];
  if (breakdown) rows.push(...OVERALL_FIGURES.map((name) => overallRow(name, breakdown.all[name])));
  const failures = `${formatCount(stock.failures)} of stock's calls failed, and ${formatCount(model.failures)} of the model's`;
  return markup`<h3>All calls <small>${failures}; ${formatShare(fallbackShare!, 1)} of the model's fell back</small></h3>${table(
    ['', 'number', 'number', 'number', 'number', ''],
    ['', 'Stock', 'Model', 'Difference', 'Interval', 'Finding'],
    rows,
  )}<p class="note">${breakdown ? overallCaption(breakdown) : NO_BREAKDOWN}</p>`;
}

function overallRow(name: FigureName, figure: Figure): { cells: Content[] } {
  const { stock, model, difference, interval } = figureText(name, figure);
  const finding = badge(TONES[figure.verdict], FINDINGS[figure.verdict]);
  return { cells: [titleOf(name), stock, model, difference, interval, finding] };
}

async function namesOf(breakdown: Breakdown): Promise<Content> {
  const tables: Markup[] = [];
  for (const kind of ['namespaces', 'actions'] as const) {
    const rows: { cells: Content[] }[] = [];
    for (const row of breakdown[kind]) {
      // Lets waiting calls be answered.
      await giveWay();
      const figures = FIGURE_NAMES.map((name) => cellOf(name, row[name]));
      rows.push({ cells: [row.name.slice(0, NAME_SHOWN), formatCount(row.calls), ...figures] });
    }
    if (rows.length === 0) continue;
    tables.push(
      markup`<h3>${namesCaption(kind, breakdown[kind], breakdown)}</h3>${table(
        ['name', 'number wide-only', ...FIGURE_NAMES.map(() => 'number')],
        ['Name', 'Calls', ...FIGURE_NAMES.map(titleOf)],
        rows,
      )}`,
    );
  }
  return tables.length > 0 && markup`${tables}<p class="note">${NAMES_NOTE}</p>`;
}

function cellOf(name: FigureName, figure: Figure): Markup {
  const { stock, model, difference, interval } = figureText(name, figure);
  const [tone, finding] = [TONES[figure.verdict], FINDINGS[figure.verdict]];
  if (figure.verdict === 'too-few-calls') return markup`<span class="note">${finding}</span>`;
  return markup`${tone !== 'plain' && badge(tone, finding)} ${stock} → ${model}<br><span class="note">${difference} (${interval || finding})</span>`;
}

function titleOf(name: FigureName): string {
  return FIGURE_TITLES[name].replace(/^./, (first) => first.toUpperCase());
}

function dateOf(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}
