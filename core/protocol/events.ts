import { z } from 'zod';
import { controllerMessageSchema, type ControllerMessage } from './controller-messages';
import type { HostSample } from './host-sample';
import { poolReportSchema, type PoolReport } from './pool-reports';
import type { TimingRecord } from './timing-record';

/** An entry of the event stream. It is compiled, because it is on the decision path. */
export const streamEventSchema = z.compile(
  z.discriminatedUnion('type', [...controllerMessageSchema.options, poolReportSchema]),
);

export type StreamEvent = ControllerMessage | PoolReport;

/** Lets time pass in a quiet cluster. Send one about every second. */
export interface TimerEvent {
  readonly type: 'timer';
}

/** Comes at the time that a `wake` command named. */
export interface WakeEvent {
  readonly type: 'wake';
}

/** All that the core ever learns, from the agent and from the simulator alike. */
export type ClusterEvent = StreamEvent | HostSample | TimingRecord | TimerEvent | WakeEvent;

export type EventOf<Type extends ClusterEvent['type']> = Extract<ClusterEvent, { type: Type }>;

/** A call that has reached a controller, whether or not the agent is asked about it. */
export type Arrival = Pick<EventOf<'arrived'>, 'controller' | 'callId' | 'action'>;

export const TIMER: TimerEvent = { type: 'timer' };
export const WAKE: WakeEvent = { type: 'wake' };
export const TIMER_INTERVAL_MS = 1000;

export function isFromController(event: ClusterEvent): event is ControllerMessage {
  return 'controller' in event;
}
