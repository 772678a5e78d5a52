import type { Action } from '../../core/protocol/controller-messages';

/** It is in every event of the bench, which tells them from a real cluster's. */
export const BENCH_ID = 'whiskrank-bench';
export const INVOKER_MEMORY_MB = 2048;

export interface BenchCluster {
  readonly invokers: number;
  readonly functions: number;
  readonly answerWithinMs: number;
}

/** An action with its JSON, which is made once. */
export interface BenchAction extends Action {
  readonly json: string;
}

export function actionOf(index: number): BenchAction {
  const action: Action = {
    name: `bench/function-${index}`,
    revision: '1',
    caller: 'bench',
    memoryMb: index % 2 === 0 ? 256 : 512,
    timeoutMs: 60_000,
    maxConcurrent: 1,
    blackbox: false,
  };
  return { ...action, json: JSON.stringify(action) };
}
