/** How much of a scenario's traffic is played. It ends at whichever limit comes first. */
export interface Size {
  readonly calls: number;
  readonly durationMs: number;
  /** Whether the beginning may go uncounted. Training learns from every call, so it has none. */
  readonly hasWarmUp: boolean;
}

export const TRAINING_SIZE: Size = { calls: 800, durationMs: 1_800_000, hasWarmUp: false };
export const JUDGING_SIZE: Size = { calls: 9000, durationMs: 7_200_000, hasWarmUp: true };
