import type { ControllerMessage } from './protocol/controller-messages';
import type { HostSample } from './protocol/host-sample';
import type { TimingRecord } from './protocol/timing-record';

/** Lets time pass in a quiet cluster. Send one about every second. */
export interface TimerEvent {
  readonly type: 'timer';
}

/** All that the core ever learns, from the agent and from the simulator alike. */
export type ClusterEvent = ControllerMessage | HostSample | TimingRecord | TimerEvent;

export type EventOf<Type extends ClusterEvent['type']> = Extract<ClusterEvent, { type: Type }>;

export const TIMER: TimerEvent = { type: 'timer' };
export const TIMER_INTERVAL_MS = 1000;
