import { Turns } from '../../adapters/process/turns';
import { MIN_FAILED_DELAY_MS } from '../../core/episodes/call-result';
import { isHealthTest } from '../../core/openwhisk/container-pool';
import { addedDelayMsOf, failureOf, type TrackedCall } from '../../core/view/tracked-call';
import { rankTop } from '../../lib/ranking';
import { sum } from '../../lib/statistics';
import type { AgentListener } from '../listener';
import { LIVE_COLD_CAUSES, type ContainerTurnover } from './container-turnover';

/** The figures are of the period under way and the one before. */
export const PERIOD_MS = 300_000;
export const MAX_ACTIONS = 10_000;
const ACTIONS_SHOWN = 12;

/** Where a call's time can be lost. `path` is what remains of a warm call's delay. */
const DELAY_CAUSES = [
  'failed-action',
  'failed-platform',
  'held',
  'queued',
  'path',
  ...LIVE_COLD_CAUSES,
] as const;
export type DelayCause = (typeof DELAY_CAUSES)[number];

export interface ActionSummary {
  readonly action: string;
  readonly calls: number;
  readonly failedCalls: number;
  /** These two are of the calls that had a timing record and did not fail. */
  readonly coldStarts: number;
  readonly meanDelayMs: number | null;
  /** Its calls' added delay, in which a failed call counts as a minute. */
  readonly lostMs: number;
  /** What most of that was lost to. */
  readonly cause: DelayCause;
}

class Period {
  calls = 0;
  failedCalls = 0;
  timedCalls = 0;
  coldStarts = 0;
  delayMs = 0;
  readonly lostMs: Partial<Record<DelayCause, number>> = {};

  lose(cause: DelayCause, ms: number): void {
    if (ms > 0) this.lostMs[cause] = (this.lostMs[cause] ?? 0) + ms;
  }
}

/** How each action has fared lately. */
export class ActionFigures implements AgentListener {
  readonly failedCalls = { action: 0, platform: 0 };
  /** The calls of actions that came when `MAX_ACTIONS` others had been called in the period. */
  unlistedCalls = 0;
  private period = 0;
  private present = new Map<string, Period>();
  private previous = new Map<string, Period>();

  constructor(
    private readonly turnover: Pick<ContainerTurnover, 'causeOf'>,
    private readonly nowMs: () => number,
  ) {}

  onSettled(call: Readonly<TrackedCall>): void {
    const { name } = call.action;
    if (isHealthTest(name)) return;
    const failure = failureOf(call);
    if (failure) this.failedCalls[failure]++;
    const figures = this.periodOf(name);
    if (!figures) return void this.unlistedCalls++;
    figures.calls++;
    if (failure) {
      figures.failedCalls++;
      return figures.lose(`failed-${failure}`, MIN_FAILED_DELAY_MS);
    }
    const delayMs = addedDelayMsOf(call);
    if (delayMs === undefined) return;
    const coldCause = this.turnover.causeOf(call);
    figures.timedCalls++;
    if (coldCause) figures.coldStarts++;
    figures.delayMs += delayMs;
    const heldMs = Math.min(delayMs, call.waitedMs);
    const queuedMs = Math.min(delayMs - heldMs, call.startedAtMs - call.placedAtMs);
    figures.lose('held', heldMs);
    figures.lose('queued', queuedMs);
    figures.lose(coldCause ?? 'path', delayMs - heldMs - queuedMs);
  }

  /** Those that have lost the most time. Calls are answered between its turns. */
  async worst(): Promise<ActionSummary[]> {
    this.passTime();
    const { present, previous } = this;
    const names: string[] = [];
    const lostMs: number[] = [];
    const turns = new Turns();
    for (const period of [present, previous]) {
      for (const [name, figures] of period) {
        if (period === previous && present.has(name)) continue;
        const earlier = period === present ? previous.get(name) : undefined;
        lostMs.push(lostMsIn(figures) + (earlier ? lostMsIn(earlier) : 0));
        names.push(name);
        if (turns.isOver) await turns.next();
      }
    }
    return rankTop(lostMs, ACTIONS_SHOWN)
      .filter((index) => lostMs[index]! > 0)
      .map((index) => {
        const name = names[index]!;
        return summaryOf(
          name,
          [present, previous].flatMap((period) => period.get(name) ?? []),
        );
      });
  }

  private periodOf(name: string): Period | undefined {
    this.passTime();
    let figures = this.present.get(name);
    if (!figures && this.present.size < MAX_ACTIONS)
      this.present.set(name, (figures = new Period()));
    return figures;
  }

  private passTime(): void {
    const period = Math.floor(this.nowMs() / PERIOD_MS);
    if (period === this.period) return;
    this.previous = period === this.period + 1 ? this.present : new Map<string, Period>();
    this.present = new Map();
    this.period = period;
  }
}

function lostMsIn({ delayMs, failedCalls }: Period): number {
  return delayMs + failedCalls * MIN_FAILED_DELAY_MS;
}

function summaryOf(action: string, periods: readonly Period[]): ActionSummary {
  const total = (of: (period: Period) => number): number => sum(periods.map(of));
  const byCause = DELAY_CAUSES.map((cause) => total(({ lostMs }) => lostMs[cause] ?? 0));
  const timedCalls = total((period) => period.timedCalls);
  return {
    action,
    calls: total(({ calls }) => calls),
    failedCalls: total(({ failedCalls }) => failedCalls),
    coldStarts: total(({ coldStarts }) => coldStarts),
    meanDelayMs: timedCalls > 0 ? total(({ delayMs }) => delayMs) / timedCalls : null,
    lostMs: total(lostMsIn),
    cause: DELAY_CAUSES[rankTop(byCause, 1)[0]!]!,
  };
}
