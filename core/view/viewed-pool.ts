import type { Container } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import type { TrackedCall } from './tracked-call';

/** What the view knows of one invoker's containers, whether it is told or has to infer them. */
export interface ViewedPool {
  readonly containers: readonly Container[];
  /** The part of the invoker's memory that is not to be had for `containers`. */
  readonly stemCellMb: number;
  warmSlots(action: Action): number;
  /** The container that a warm call would get. */
  nextFor(action: Action): Container | undefined;
  victimsFor(action: Action): readonly Container[];
  /** Whether only a guess speaks against a container of the action. */
  mayStillHave(action: Action): boolean;
  /** Gives the call a container. Returns false if it must wait in the run buffer. */
  start(call: TrackedCall, nowMs: number): boolean;
  /** For a call that was already running when this pool took the other's place. */
  seat(call: TrackedCall): void;
  /** For a pool whose place the other takes. */
  forgetContainers(): void;
  /** For a call that has a container. `isKept` is false when it ended without a clean ack. */
  release(call: TrackedCall, nowMs: number, isKept: boolean): void;
}
