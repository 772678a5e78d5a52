import type { PoolReport } from './containers';
import type { ControllerMessage } from './controller-messages';
import type { HostSample } from './host-sample';
import type { TimingRecord } from './timing-record';

/** Lets time pass in a quiet cluster. Send one about every second. */
export interface TimerEvent {
  readonly type: 'timer';
}

/** Comes at the time that a `wake` command named. */
export interface WakeEvent {
  readonly type: 'wake';
}

/** All that the core ever learns, from the agent and from the simulator alike. */
export type ClusterEvent =
  ControllerMessage | HostSample | TimingRecord | PoolReport | TimerEvent | WakeEvent;

export type EventOf<Type extends ClusterEvent['type']> = Extract<ClusterEvent, { type: Type }>;

export const TIMER: TimerEvent = { type: 'timer' };
export const WAKE: WakeEvent = { type: 'wake' };
export const TIMER_INTERVAL_MS = 1000;

export function isFromController(event: ClusterEvent): event is ControllerMessage {
  return 'controller' in event;
}
