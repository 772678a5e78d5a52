import { mean, sum } from '../../lib/statistics';
import type { MoveKind } from '../workflows/workflow-state';

/** There is one such object for each node of a cluster, so nodes are compared by identity. */
export interface ClusterNode {
  readonly shareOfNodes: number;
}

/**
 * Why a call found no warm container. `first`: this revision of its action has had none for this
 * caller. `elsewhere`: one was idle on another invoker. `busy`: all were in use. Otherwise none was
 * left, and the last had been `evicted` for room, had `expired`, or was `destroyed` by a failure.
 */
export const COLD_CAUSES = [
  'first',
  'elsewhere',
  'busy',
  'evicted',
  'expired',
  'destroyed',
] as const;
export type ColdCause = (typeof COLD_CAUSES)[number];

/**
 * How the platform fails a call: it is `refused` at the door, `dropped` from a queue, `lost` with its
 * invoker, or so slowed by others that it reaches its time limit, which is a `timeout`.
 */
export const FAILURES = ['refused', 'dropped', 'lost', 'timeout'] as const;
export type Failure = (typeof FAILURES)[number];

/** The `invoker` of a call that reached none. */
export const NO_INVOKER = -1;
/** As long as a blocking caller waits for a result. */
export const MIN_FAILED_DELAY_MS = 60_000;

/** A failed call's `fctMs`. A quick refusal would otherwise look like a quick result. */
export function chargedFctMs(untilFailureMs: number, warmRunMs: number): number {
  return Math.max(untilFailureMs, warmRunMs + MIN_FAILED_DELAY_MS);
}

/** How one call went. */
export interface CallResult {
  readonly callId: string;
  readonly functionName: string;
  /** Since the start of the episode, which comes after any warm-up. */
  readonly arrivedMs: number;
  /**
   * Function completion time: from arrival until the result, with any hold, queueing and start-up.
   * For a failed call it is `chargedFctMs`.
   */
  readonly fctMs: number;
  /**
   * What it takes warm and alone on the cluster's best invoker. The rest of `fctMs` is the delay that
   * the platform adds. A whole run of a workflow has none.
   */
  readonly warmRunMs?: number;
  readonly failure?: Failure;
  /** It crashed or outran its time limit by itself, as it would under any policy. */
  readonly isActionError?: boolean;
  readonly heldMs: number;
  readonly cold: boolean;
  /** Only the simulator knows it. */
  readonly coldCause?: ColdCause;
  /** Of `/init`; 0 for a warm call. */
  readonly initMs: number;
  readonly invoker: number;
  /** These three only where the scenario has them. */
  readonly deadlineMs?: number;
  /** Of its run, above the idle draw. */
  readonly energyJoules?: number;
  readonly node?: ClusterNode;
  /**
   * Where the "call" is a whole run of a workflow: what it used, and the move that came before it.
   */
  readonly run?: { readonly replicas: number; readonly invokers: number; readonly move: MoveKind };
  /** The time that other calls lost to it on the invoker's cores. Only training may use this. */
  readonly causedDelayMs: number;
}

/** The part of a result that a real cluster can measure. */
export type MeasuredCall = Omit<CallResult, 'causedDelayMs'>;

export function meanFctMs(calls: readonly Pick<CallResult, 'fctMs'>[]): number {
  return mean(calls.map(({ fctMs }) => fctMs));
}

export function isLate({ fctMs, deadlineMs = Infinity }: MeasuredCall): boolean {
  return fctMs > deadlineMs;
}

/** The share of the nodes that ran any of the calls. */
export function nodesUsedShare(calls: readonly MeasuredCall[]): number {
  const nodes = new Set(calls.map(({ node }) => node));
  return sum([...nodes].map((node) => node?.shareOfNodes ?? 0));
}
