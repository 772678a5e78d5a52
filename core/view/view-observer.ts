import { having } from '../../lib/hooks';
import type { Container } from '../openwhisk/container-pool';
import type { Arrival, EventOf } from '../protocol/events';
import type { Loss, PoolChange } from '../protocol/pool-reports';
import type { InvokerView } from './invoker-view';
import type { TrackedCall } from './tracked-call';

/**
 * Hears what the view learns, in this order for each call. It runs between decisions, so it must be
 * quick.
 */
export interface ViewObserver {
  onArrived?(event: Arrival, nowMs: number): void;
  /** The call is about to be counted against its invoker, whether it is new or restored. */
  onAdmitting?(call: TrackedCall): void;
  /** A controller has said where a call went. */
  onPlaced?(call: Readonly<TrackedCall>, event: EventOf<'placed'>): void;
  /** A call has given its container back. */
  onCompleted?(call: Readonly<TrackedCall>, nowMs: number): void;
  /** The view is about to learn its function's times from a completed call. */
  onLearning?(call: Readonly<TrackedCall>): void;
  /** A call has completed, and its timing record has come or been given up. */
  onSettled?(call: Readonly<TrackedCall>): void;
  /** An invoker has reported on one of its containers. */
  onPoolChange?(
    change: PoolChange,
    invoker: InvokerView,
    container: Container,
    nowMs: number,
  ): void;
  /** The view takes a container to be gone, on an invoker that does not report its pool. */
  onInferredLoss?(container: Container, loss: Loss): void;
  /** An invoker has listed its whole pool. The view's containers of it are new, and have no terms. */
  onListed?(invoker: InvokerView, nowMs: number): void;
  /** About once a second. */
  onTimer?(nowMs: number): void;
}

export type ObserversByHook = {
  readonly [Hook in keyof ViewObserver]-?: readonly Required<Pick<ViewObserver, Hook>>[];
};

export function byHook(observers: readonly ViewObserver[]): ObserversByHook {
  return {
    onArrived: having(observers, 'onArrived'),
    onAdmitting: having(observers, 'onAdmitting'),
    onPlaced: having(observers, 'onPlaced'),
    onCompleted: having(observers, 'onCompleted'),
    onLearning: having(observers, 'onLearning'),
    onSettled: having(observers, 'onSettled'),
    onPoolChange: having(observers, 'onPoolChange'),
    onInferredLoss: having(observers, 'onInferredLoss'),
    onListed: having(observers, 'onListed'),
    onTimer: having(observers, 'onTimer'),
  };
}
