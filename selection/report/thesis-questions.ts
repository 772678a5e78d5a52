import { mean } from '../../lib/statistics';
import { seconds } from '../../evaluation/tables';
import type { CaseResult, CaseSummary } from './compare-selectors';

const THESIS = 'mulambda';
const SPREADING = ['round-robin', 'random'];
const BASELINES = [...SPREADING, 'lowest-network-delay'];
/** What counts as "hardly": of the baselines' growth in latency, and of accuracy itself. */
const SLIGHT_SHARE = 0.1;

export interface Finding {
  /** The thesis's claim, in our words. */
  readonly claim: string;
  readonly holds: boolean;
  readonly figures: string;
  /** Only where it does not hold. */
  readonly explanation?: string;
}

export interface Question {
  readonly question: string;
  readonly findings: readonly Finding[];
}

type Field = 'meanFctMs' | 'medianFctMs' | 'p95FctMs' | 'meanAccuracy' | 'medianAccuracy';
type Check = Pick<Finding, 'holds' | 'figures'>;

/** For the built-in `mulambda` scenario. Empty unless the thesis's four selectors all ran. */
export function answerThesis(cases: readonly CaseResult[]): Question[] {
  if (![THESIS, ...BASELINES].every((name) => rowOf(cases[0]!, name))) return [];
  const experiment = (name: string): CaseResult[] => cases.filter((c) => c.experiment === name);
  const use = (name: string): CaseResult[] =>
    experiment('use cases').filter(({ useCase }) => useCase === name);
  const [sizes, bursts] = [experiment('size'), experiment('concurrency')];
  return [
    question('When only latency counts (SCP), is it quicker than the baselines?', [
      ['It has the lowest mean latency', ranks('lowest', 'meanFctMs', use('SCP'))],
      [
        'It has the lowest median latency',
        ranks('lowest', 'medianFctMs', use('SCP')),
        'It sends all five callers to one model, where each waits for the other four. Callers ' +
          'that are spread seldom meet, and in these schedules half of the variants are quicker ' +
          "than that wait. The simulator's callers do not pause between requests, as real ones do.",
      ],
      ['It has the lowest 95th percentile', ranks('lowest', 'p95FctMs', use('SCP'))],
      ['It pays with the lowest accuracy', ranks('lowest', 'meanAccuracy', use('SCP'))],
    ]),
    question('When only accuracy counts (MDA), is it more accurate?', [
      ['It has the highest mean accuracy', ranks('highest', 'meanAccuracy', use('MDA'))],
      ['It has the highest median accuracy', ranks('highest', 'medianAccuracy', use('MDA'))],
      ['It pays with the highest latency', ranks('highest', 'meanFctMs', use('MDA'))],
    ]),
    question('Does it strike a balance (PSA), and follow weights that change (ENV)?', [
      ['It has the highest median accuracy', ranks('highest', 'medianAccuracy', use('PSA'))],
      ['Its latency is no better for it', ranks('highest', 'meanFctMs', use('PSA'))],
      ['Latency and accuracy follow the weights', followsWeights(use('ENV'))],
    ]),
    question('How does it fare as inputs grow?', [
      ['Its median latency hardly grows', grows('slightly', 'medianFctMs', sizes)],
      [
        'Its mean latency hardly grows',
        grows('slightly', 'meanFctMs', sizes),
        'Each run of 100 requests starts with nothing learned, so the selector first tries the ' +
          'slow models, at full size. The median shows what it does afterwards.',
      ],
      [
        'Its accuracy stays level',
        staysLevel(sizes),
        'There is no trend, but a dip at size 34. There FastOK falls two latency buckets behind ' +
          'FastBad, and not one, so FastBad wins more often.',
      ],
    ]),
    question('How does it fare as concurrency grows?', [
      [
        "Its latency grows faster than the spreading baselines'",
        grows('more', 'meanFctMs', bursts),
      ],
      ['Its accuracy stays level', staysLevel(bursts)],
    ]),
  ];
}

function question(text: string, claims: readonly [string, Check, string?][]): Question {
  const findings = claims.map(([claim, check, explanation]) => ({
    claim,
    ...check,
    ...(!check.holds && { explanation: explanation ?? 'No cause is known; try more episodes.' }),
  }));
  return { question: text, findings };
}

function rowOf({ policies }: CaseResult, selector: string): CaseSummary {
  return policies.find(({ policy }) => policy === selector)!;
}

function show(field: Field, value: number): string {
  return field.endsWith('Ms') ? `${seconds(value)} s` : value.toFixed(3);
}

/** In every schedule, against the baseline that comes closest. */
function ranks(place: 'lowest' | 'highest', field: Field, cases: readonly CaseResult[]): Check {
  const extreme = place === 'lowest' ? Math.min : Math.max;
  const pairs = cases.map((result) => ({
    schedule: result.schedule,
    own: rowOf(result, THESIS)[field],
    rival: extreme(...BASELINES.map((name) => rowOf(result, name)[field])),
  }));
  return {
    holds: pairs.every(({ own, rival }) => extreme(own, rival) === own),
    figures: pairs
      .map(({ schedule, own, rival }) => `${schedule} ${show(field, own)} (${show(field, rival)})`)
      .join(', '),
  };
}

function followsWeights(cases: readonly CaseResult[]): Check {
  const at = (result: CaseResult, weight: number): CaseSummary['phases'][number] =>
    rowOf(result, THESIS).phases.find(({ latencyWeight }) => latencyWeight === weight)!;
  const fields = ['meanFctMs', 'meanAccuracy'] as const;
  const describe = (weight: number): string =>
    fields.map((field) => show(field, mean(cases.map((c) => at(c, weight)[field])))).join(' and ');
  return {
    holds: cases.every((c) => fields.every((field) => at(c, 1)[field] < at(c, 0)[field])),
    figures: `${describe(1)} with all weight on latency, ${describe(0)} with none`,
  };
}

function grows(how: 'slightly' | 'more', field: Field, sweep: readonly CaseResult[]): Check {
  const growth = (name: string): number =>
    rowOf(sweep.at(-1)!, name)[field] - rowOf(sweep[0]!, name)[field];
  const own = growth(THESIS);
  const rival = (how === 'more' ? Math.max : Math.min)(...SPREADING.map(growth));
  return {
    holds: how === 'more' ? own > rival : own < SLIGHT_SHARE * rival,
    figures: `by ${show(field, own)} (${show(field, rival)}) over the sweep`,
  };
}

function staysLevel(sweep: readonly CaseResult[]): Check {
  const values = sweep.map((result) => rowOf(result, THESIS).meanAccuracy);
  const centre = mean(values);
  return {
    holds: values.every((value) => Math.abs(value - centre) < SLIGHT_SHARE * centre),
    figures: `from ${Math.min(...values).toFixed(3)} to ${Math.max(...values).toFixed(3)}`,
  };
}
