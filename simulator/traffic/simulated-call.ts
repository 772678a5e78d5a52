import type { ColdCause, Failure } from '../../core/episodes/call-result';
import type { Action, Lineage } from '../../core/protocol/controller-messages';
import type { FunctionSpec } from '../../workloads/workload';

export const NAMESPACE = 'guest';

/** The truth about one call. No policy sees it. */
export interface SimulatedCall {
  readonly callId: string;
  readonly spec: FunctionSpec;
  readonly action: Action;
  readonly deadlineMs: number | undefined;
  readonly arrivedMs: number;
  readonly threads: number;
  /**
   * What each phase takes when it has the cores that it wants. Its invoker's hardware can change
   * them.
   */
  createMs: number;
  initMs: number;
  runMs: number;
  /** As in `CallResult`. */
  readonly warmRunMs: number;
  /** These two only for a stage of a workflow. */
  readonly lineage?: Lineage;
  readonly transferMsTo?: (invoker: number) => number;
  /** These two only for a recorded call; `Arrival` describes them. */
  readonly delayMs?: number;
  readonly createDelayMs?: number;
  /** It crashes or reaches its time limit, after which OpenWhisk removes its container. */
  destroysContainer: boolean;
  coldCause: ColdCause | undefined;
  failure: Failure | undefined;
  heldMs: number;
  causedDelayMs: number;
}

export function actionNameOf(spec: FunctionSpec, packageName: string): string {
  return spec.action ?? [NAMESPACE, packageName, spec.name].join('/');
}
