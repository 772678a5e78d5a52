import { InputError } from '../../lib/input-error';
import { isHealthTest } from '../../core/openwhisk/container-pool';
import { MAX_CONCURRENCY } from '../scenario';
import { ASSUMED_CREATE_MS, ASSUMED_DISPATCH_MS } from './clocks';

const MAX_IMPORTED_CALLS = 5_000_000;
const MAX_FUNCTIONS_SEEN = 100_000;
/** OpenWhisk's default, for a record that has no limits. */
const STANDARD_MEMORY_MB = 256;

/** What an activation's record says, as far as it is there. */
export interface PastActivation {
  /** As in `namespace/package/action`. */
  readonly action: string | undefined;
  readonly caller: string | undefined;
  readonly version: string | undefined;
  readonly kind: string | undefined;
  readonly memoryMb: number | undefined;
  readonly concurrency: number | undefined;
  readonly statusCode: number;
  /** When `/init` began, or the run if the call was warm. */
  readonly startMs: number | undefined;
  readonly waitMs: number | undefined;
  readonly durationMs: number | undefined;
  readonly initMs: number | undefined;
}

/** Two calls can share a container only if they agree in all these fields. */
export interface FunctionIdentity {
  readonly action: string;
  readonly caller: string;
  /** Actions that were deleted and made again can share a version, but not their containers. */
  readonly version: string | undefined;
  readonly kind: string | undefined;
  readonly memoryMb: number;
  readonly concurrency: number;
}

/** One function's calls, in columns. */
export interface FunctionHistory {
  readonly identity: FunctionIdentity;
  /** By the controller's clock. */
  readonly arrivedMs: number[];
  /**
   * It starts on the controller's clock and ends on the invoker's, so it includes the offset
   * between the two.
   */
  readonly waitMs: number[];
  /** 0 for a warm call. */
  readonly initMs: number[];
  readonly runMs: number[];
  readonly statusCode: number[];
}

export const LEFT_OUT = {
  sequences: "sequences' and conductors' own records, whose steps are counted",
  healthTests: 'health tests',
  notRun: 'records of triggers, and of calls that reached no container',
  others: 'documents that are no activations',
  repeated: 'records that came twice',
  tooOld: 'calls before --since',
  tooNew: 'calls from --until on',
  rareActions: 'calls of the rarest functions, for which a scenario has no room',
} as const;

/** The calls that ran on invokers, by function. */
export class History {
  calls = 0;
  failedCalls = 0;
  /** The calls whose records have no `waitTime`. They are taken to have waited the usual time. */
  callsWithoutWait = 0;
  readonly leftOut = Object.fromEntries(
    Object.keys(LEFT_OUT).map((reason) => [reason, 0]),
  ) as Record<keyof typeof LEFT_OUT, number>;
  private readonly byIdentity = new Map<string, FunctionHistory>();

  constructor(
    private readonly sinceMs = 0,
    private readonly untilMs = Infinity,
  ) {}

  add(activation: PastActivation): void {
    const { action, kind, statusCode, startMs, durationMs, initMs } = activation;
    const { leftOut } = this;
    if (kind === 'sequence') return void leftOut.sequences++;
    if (action !== undefined && isHealthTest(action)) return void leftOut.healthTests++;
    // The action could not be fetched, or its container could not start.
    const neverRan = kind === 'unknown' || (statusCode !== 0 && durationMs === 0);
    if (!action || !startMs || durationMs === undefined || neverRan) return void leftOut.notRun++;
    if (startMs < this.sinceMs) return void leftOut.tooOld++;
    if (startMs >= this.untilMs) return void leftOut.tooNew++;
    const own = this.historyOf(action, activation);
    const { waitMs = ASSUMED_DISPATCH_MS + (initMs === undefined ? 0 : ASSUMED_CREATE_MS) } =
      activation;
    if (activation.waitMs === undefined) this.callsWithoutWait++;
    own.arrivedMs.push(startMs - waitMs);
    own.waitMs.push(waitMs);
    own.initMs.push(initMs === undefined ? 0 : Math.max(1, initMs));
    own.runMs.push(Math.max(1, durationMs - (initMs ?? 0)));
    own.statusCode.push(statusCode);
    if (statusCode !== 0) this.failedCalls++;
    if (++this.calls > MAX_IMPORTED_CALLS || this.byIdentity.size > MAX_FUNCTIONS_SEEN) {
      throw new InputError(
        `at most ${MAX_IMPORTED_CALLS} calls of ${MAX_FUNCTIONS_SEEN} functions are imported; ` +
          'add --since or --until',
      );
    }
  }

  /**
   * The functions with the most calls, the busiest first. Those past `limit` are dropped from the
   * history.
   */
  busiest(limit: number): FunctionHistory[] {
    const all = [...this.byIdentity].sort(
      ([keyA, a], [keyB, b]) => b.runMs.length - a.runMs.length || (keyA < keyB ? -1 : 1),
    );
    for (const [key, { runMs }] of all.splice(limit)) {
      this.byIdentity.delete(key);
      this.calls -= runMs.length;
      this.leftOut.rareActions += runMs.length;
    }
    return all.map(([, history]) => history);
  }

  private historyOf(action: string, activation: PastActivation): FunctionHistory {
    const { caller = action.split('/')[0]!, version, kind } = activation;
    const memoryMb = Math.max(128, Math.ceil(activation.memoryMb ?? STANDARD_MEMORY_MB));
    const concurrency = Math.min(MAX_CONCURRENCY, activation.concurrency ?? 1);
    const key = [action, caller, version, kind, memoryMb, concurrency].join('\n');
    let own = this.byIdentity.get(key);
    if (!own) {
      const identity = { action, caller, version, kind, memoryMb, concurrency };
      own = { identity, arrivedMs: [], waitMs: [], initMs: [], runMs: [], statusCode: [] };
      this.byIdentity.set(key, own);
    }
    return own;
  }
}
