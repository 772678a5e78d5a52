/**
 * How much of the view a policy reads. Each level includes those before it, and what lies beyond
 * is neither simulated nor inferred, which saves most of the time.
 */
export enum Reads {
  /** Calls in flight, memory and containers. */
  Slots,
  Profiles,
  Samples,
  /** Each call's progress, each function's demands and each invoker's pace. */
  Work,
}
