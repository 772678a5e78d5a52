import { mean } from './statistics';

/** How one call went. */
export interface CallResult {
  readonly callId: string;
  readonly functionName: string;
  /** Since the start of the episode. */
  readonly arrivedMs: number;
  /** Function completion time: from arrival until the result, with any hold, queueing and start-up. */
  readonly fctMs: number;
  readonly heldMs: number;
  readonly cold: boolean;
  /** Of `/init`; 0 for a warm call. */
  readonly initMs: number;
  readonly invoker: number;
  /** The time that other calls lost to it on the invoker's cores. Only training may use this. */
  readonly causedDelayMs: number;
}

/** What a real cluster can tell of it. */
export type MeasuredCall = Omit<CallResult, 'causedDelayMs'>;

export function meanFctMs(calls: readonly Pick<CallResult, 'fctMs'>[]): number {
  return mean(calls.map(({ fctMs }) => fctMs));
}
