import { having } from '../../lib/hooks';
import type { EventOf } from '../protocol/events';
import type { TrackedCall } from './tracked-call';

/**
 * Hears what the view learns, in this order for each call. It runs between decisions, so it must be
 * quick.
 */
export interface ViewObserver {
  /** The call is about to be counted against its invoker, whether it is new or restored. */
  onAdmitting?(call: TrackedCall): void;
  /** A controller has said where a call went. */
  onPlaced?(call: Readonly<TrackedCall>, event: EventOf<'placed'>): void;
  /** The view is about to learn its function's times from a completed call. */
  onLearning?(call: Readonly<TrackedCall>): void;
  /** A call has completed, and its timing record has come or been given up. */
  onSettled?(call: Readonly<TrackedCall>): void;
  /** About once a second. */
  onTimer?(nowMs: number): void;
}

export type ObserversByHook = {
  readonly [Hook in keyof ViewObserver]-?: readonly Required<Pick<ViewObserver, Hook>>[];
};

export function byHook(observers: readonly ViewObserver[]): ObserversByHook {
  return {
    onAdmitting: having(observers, 'onAdmitting'),
    onPlaced: having(observers, 'onPlaced'),
    onLearning: having(observers, 'onLearning'),
    onSettled: having(observers, 'onSettled'),
    onTimer: having(observers, 'onTimer'),
  };
}
