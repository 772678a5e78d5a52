/** How one call went. */
export interface CallResult {
  readonly functionName: string;
  /** Since the start of the episode. */
  readonly arrivedMs: number;
  /** Function completion time: from arrival until the result, with queueing and start-up. */
  readonly fctMs: number;
  readonly cold: boolean;
  readonly invoker: number;
}
