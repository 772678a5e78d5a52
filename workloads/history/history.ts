import { InputError } from '../../core/input-error';
import { isHealthTest } from '../../core/openwhisk/container-pool';

export const MAX_IMPORTED_CALLS = 5_000_000;
const MAX_ACTIONS = 100_000;

/** What an activation's record says, as far as it is there. */
export interface PastActivation {
  /** As in `namespace/package/action`. */
  readonly action: string | undefined;
  readonly kind: string | undefined;
  readonly memoryMb: number | undefined;
  readonly statusCode: number;
  /** Of `/init`, or of the run if it was warm. */
  readonly startMs: number | undefined;
  readonly waitMs: number | undefined;
  readonly durationMs: number | undefined;
  readonly initMs: number | undefined;
}

/** One action's calls, in columns. `initMs` is 0 for a warm call. */
export interface ActionHistory {
  readonly action: string;
  /** That of its latest call. */
  memoryMb: number;
  latestMs: number;
  readonly arrivedMs: number[];
  readonly waitMs: number[];
  readonly initMs: number[];
  readonly runMs: number[];
}

export const LEFT_OUT = {
  sequences: "sequences' and conductors' own records, whose steps are counted",
  healthTests: 'health tests',
  notRun: 'records of triggers, and of calls that reached no container',
  others: 'documents that are no activations',
  tooOld: 'calls before --since',
  rareActions: 'calls of the rarest actions, for which a scenario has no room',
} as const;

/** The calls that ran on invokers, by action. */
export class History {
  calls = 0;
  readonly leftOut = {
    sequences: 0,
    healthTests: 0,
    notRun: 0,
    others: 0,
    tooOld: 0,
    rareActions: 0,
  };
  private readonly byAction = new Map<string, ActionHistory>();

  constructor(private readonly sinceMs = 0) {}

  add({ action, kind, memoryMb, statusCode, startMs, durationMs, ...times }: PastActivation): void {
    const { leftOut } = this;
    if (kind === 'sequence') return void leftOut.sequences++;
    if (action !== undefined && isHealthTest(action)) return void leftOut.healthTests++;
    // The record of a container that could not start.
    const neverRan = statusCode !== 0 && durationMs === 0;
    if (!action || !memoryMb || !startMs || durationMs === undefined || neverRan)
      return void leftOut.notRun++;
    if (startMs < this.sinceMs) return void leftOut.tooOld++;
    // It spans two hosts' clocks, so it can be negative. The arrival is right all the same.
    const { waitMs = 0, initMs } = times;
    const own = this.historyOf(action);
    if (startMs >= own.latestMs) Object.assign(own, { latestMs: startMs, memoryMb });
    own.arrivedMs.push(startMs - waitMs);
    own.waitMs.push(Math.max(0, waitMs));
    own.initMs.push(initMs === undefined ? 0 : Math.max(1, initMs));
    own.runMs.push(Math.max(1, durationMs - (initMs ?? 0)));
    if (++this.calls > MAX_IMPORTED_CALLS || this.byAction.size > MAX_ACTIONS) {
      throw new InputError(
        `at most ${MAX_IMPORTED_CALLS} calls of ${MAX_ACTIONS} actions are imported; add --since`,
      );
    }
  }

  /** The busiest first. Those past `limit` are left out for good. */
  busiest(limit: number): ActionHistory[] {
    const all = [...this.byAction.values()].sort(
      (a, b) => b.runMs.length - a.runMs.length || (a.action < b.action ? -1 : 1),
    );
    for (const { action, runMs } of all.splice(limit)) {
      this.byAction.delete(action);
      this.calls -= runMs.length;
      this.leftOut.rareActions += runMs.length;
    }
    return all;
  }

  private historyOf(action: string): ActionHistory {
    let own = this.byAction.get(action);
    if (!own) {
      own = { action, memoryMb: 0, latestMs: 0, arrivedMs: [], waitMs: [], initMs: [], runMs: [] };
      this.byAction.set(action, own);
    }
    return own;
  }
}
