import { STOCK } from '../core/registry/openwhisk-schedulers';
import type { Comparison, PolicySummary } from './comparison';
import {
  counted,
  matchColumn,
  matchOf,
  memoryShareText,
  tableOf,
  type Column,
} from './figure-sections';
import type { Interval } from '../lib/intervals';
import type { Outcome } from './outcome';
import { duration, percent, signedPercent, type TextTable } from './tables';
import type { Contrast, Verdict } from './verdict';

export const VERDICT_TITLE = 'Should I install this?';

/** For the terminal and the report alike. */
export interface VerdictText {
  readonly answer: string;
  /** One for each policy that is judged, and then any about its rivals. */
  readonly paragraphs: readonly string[];
  readonly table: TextTable;
}

interface Rival {
  readonly name: string;
  /** What a sentence calls it. */
  readonly title: string;
}

/** Undefined if there is no verdict, or if the forecast is withheld. */
export function verdictText({ run, comparison }: Outcome): VerdictText | undefined {
  const { verdict, replay } = comparison;
  return verdict && !replay?.withheld
    ? new VerdictWriter(comparison, verdict, run.simulated).write()
    : undefined;
}

class VerdictWriter {
  private readonly rivals: Rival[];

  constructor(
    private readonly comparison: Comparison,
    private readonly verdict: Verdict,
    private readonly isSimulated: boolean,
  ) {
    const { stock, fpc } = verdict;
    this.rivals = [
      ...(stock === null ? [] : [{ name: stock, title: 'stock' }]),
      ...(fpc === null ? [] : [{ name: fpc, title: 'FPC' }]),
    ];
  }

  write(): VerdictText {
    const { judged } = this.verdict;
    return {
      answer: this.answer(judged[0]!),
      paragraphs: [...judged.map((policy) => this.paragraph(policy)), this.aboutRivals()],
      table: this.table(),
    };
  }

  private answer(policy: string): string {
    const findings = this.rivals.map(({ name, title }) => {
      const { relativeDelayDifference, relativeDelayDifferenceInterval } = this.contrast(
        policy,
        name,
      )!;
      const isClear =
        !mayBeChance(relativeDelayDifferenceInterval) && relativeDelayDifference !== 0;
      const failsMore = this.row(policy).failedCalls > this.row(name).failedCalls;
      const way = relativeDelayDifference! < 0 ? 'less' : 'more';
      const delay = isClear
        ? `adds ${way} delay than ${title}`
        : `cannot be told from ${title} in delay`;
      return {
        wins: isClear && way === 'less' && !failsMore,
        loses: isClear && way === 'more',
        isTested: relativeDelayDifferenceInterval !== null,
        text: failsMore ? `${delay}, with more failed calls` : delay,
      };
    });
    const [first, second] = findings;
    let word = 'Not proven';
    if (!first!.isTested) word = 'One episode cannot tell';
    else if (findings.every(({ wins }) => wins)) word = 'Yes, for a cluster like this one';
    else if (first!.wins && second!.loses) word = 'Only if you cannot run FPC';
    else if (first!.wins) word = 'Yes in place of stock, but not proven against FPC';
    else if (findings.some(({ loses }) => loses)) word = 'No, not for a cluster like this one';
    return `${word}: ${policy} ${findings.map(({ text }) => text).join(', and ')}.`;
  }

  private paragraph(policy: string): string {
    const { meanDelayMs, coldStartRate, failedCalls, keeper } = this.row(policy);
    const subject =
      policy === this.verdict.judged[0]
        ? policy
        : `${policy}, the best ${keeper ? 'with a keeper' : "of WhiskRank's policies"} here,`;
    const failed = failedCalls === 0 ? 'no call' : counted(failedCalls, 'call');
    return [
      `${subject} adds ${duration(meanDelayMs!)} to a call on average, starts ` +
        `${percent(coldStartRate)} of the calls cold, and fails ${failed}.`,
      ...this.rivals.map((rival) => this.against(policy, rival)),
      ...this.memory(policy),
    ].join(' ');
  }

  private against(policy: string, { name, title }: Rival): string {
    const contrast = this.contrast(policy, name)!;
    const delay = change(
      contrast.relativeDelayDifference!,
      contrast.relativeDelayDifferenceInterval,
      {
        unit: '%',
        less: 'less delay',
        more: 'more delay',
        same: 'the same delay',
      },
    );
    const cold = change(contrast.coldStartDifference, contrast.coldStartDifferenceInterval, {
      unit: 'points',
      less: 'fewer cold starts',
      more: 'more cold starts',
      same: 'as many cold starts',
    });
    const { failedCalls } = this.row(name);
    const failed = failedCalls > 0 ? `; ${title} fails ${counted(failedCalls, 'call')}` : '';
    return `Against ${title} that is ${delay} and ${cold}${failed}.`;
  }

  private memory(policy: string): string[] {
    const match = matchOf(this.comparison, policy);
    if (!match) return [];
    return [
      match.bound === 'more-than'
        ? "It does not match stock's delay even with twice the memory."
        : `It matches stock's delay with ${memoryShareText(match)} of the memory.`,
    ];
  }

  private aboutRivals(): string {
    const { stock, fpc } = this.verdict;
    const ofStock = stock === null ? undefined : matchOf(this.comparison, stock);
    // Without this, a saving that is there for anyone would look like WhiskRank's.
    const isOversized = ofStock && ofStock.memoryShare < 0.95;
    return [
      this.aboutStock(),
      ...(isOversized
        ? [`It does as well itself with ${memoryShareText(ofStock)} of the memory.`]
        : []),
      fpc === null
        ? "FPC, OpenWhisk 2's scheduler, did not run."
        : `FPC is OpenWhisk 2's scheduler, with the best settings that ran (${fpc}).`,
    ].join(' ');
  }

  private aboutStock(): string {
    const { stock } = this.verdict;
    if (stock === null) return 'Stock did not run.';
    return this.isSimulated || stock === STOCK
      ? `Stock is OpenWhisk's own balancer (${stock}).`
      : `Stock is OpenWhisk's own rule through the plugin (${stock}), whose cost true stock would not pay.`;
  }

  private table(): TextTable {
    const names = [...this.rivals.map(({ name }) => name), ...this.verdict.judged];
    const versus = ({ name, title }: Rival): Column => [
      `vs ${title}`,
      ({ policy }) => {
        const contrast = this.contrast(policy, name);
        if (!contrast) return '';
        const chance = mayBeChance(contrast.relativeDelayDifferenceInterval)
          ? ' (within chance)'
          : '';
        return `${signedPercent(contrast.relativeDelayDifference!)} %${chance}`;
      },
    ];
    return tableOf(
      names.map((name) => this.row(name)),
      [
        ['added delay', (row) => duration(row.meanDelayMs!)],
        ...this.rivals.map(versus),
        ['cold starts', (row) => percent(row.coldStartRate)],
        ['failed calls', (row) => `${row.failedCalls}`],
        matchColumn(this.comparison),
      ],
    );
  }

  private row(name: string): PolicySummary {
    return this.comparison.policies.find(({ policy }) => policy === name)!;
  }

  private contrast(policy: string, against: string): Contrast | undefined {
    return this.verdict.contrasts.find((of) => of.policy === policy && of.against === against);
  }
}

function mayBeChance(interval: Interval | null): boolean {
  return interval !== null && interval.low <= 0 && interval.high >= 0;
}

function change(
  share: number,
  interval: Interval | null,
  { unit, less, more, same }: Record<'unit' | 'less' | 'more' | 'same', string>,
): string {
  const size = Math.abs(100 * share).toFixed(1);
  if (Number(size) === 0) return same;
  return `${size} ${unit} ${share < 0 ? less : more}${mayBeChance(interval) ? ' (within chance)' : ''}`;
}
