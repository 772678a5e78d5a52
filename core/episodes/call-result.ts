import { mean, sum } from '../../lib/statistics';
import type { MoveKind } from '../workflows/workflow-state';

/** There is one such object for each node of a cluster, so nodes are compared by identity. */
export interface ClusterNode {
  readonly shareOfNodes: number;
}

/** How one call went. */
export interface CallResult {
  readonly callId: string;
  readonly functionName: string;
  /** Since the start of the episode. */
  readonly arrivedMs: number;
  /**
   * Function completion time: from arrival until the result, with any hold, queueing and start-up.
   */
  readonly fctMs: number;
  readonly heldMs: number;
  readonly cold: boolean;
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
