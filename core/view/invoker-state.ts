import type { Container } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import type { HostSample } from '../protocol/host-sample';
import type { MachineFacts } from '../protocol/machine-facts';
import type { Backlog } from './backlog';
import type { FunctionDemand } from './function-demands';
import type { InvokerForecast } from './invoker-forecast';
import type { InvokerWork } from './invoker-work';
import type { SampleReader } from './latest-sample';

export interface NodeUse {
  lastUsedMs: number;
}

/** What a policy may know of an invoker. Calls that we have only just answered are counted. */
export interface InvokerState {
  readonly id: number;
  readonly memoryMb: number;
  /** Negative when calls were placed past capacity. */
  readonly unreservedMb: number;
  readonly callsInFlight: number;
  /** As its collector last declared it. */
  readonly machine: MachineFacts;
  /** When any invoker of its node was last sent a call. */
  readonly node: Readonly<NodeUse>;
  /** How many calls of this action it can run at once. */
  slotsFor(action: Action): number;
  /** Whether the controller would find a free slot for this action. */
  hasRoomFor(action: Action): boolean;
  /** An inference: how many calls of this action would find a warm container. */
  warmSlots(action: Action): number;
  /** How many samples have come. */
  readonly samples: number;
  /** The next sample overwrites it. */
  freshSample(nowMs: number): HostSample | undefined;
  /**
   * What `derive` makes of the fresh sample. One sample serves many decisions, so the result is
   * kept.
   */
  fromSample(derive: SampleReader, nowMs: number): readonly number[] | undefined;
  /** Inferences, like the rest below. */
  readonly containers: readonly Readonly<Container>[];
  /** The function of each. */
  readonly containerDemands: readonly FunctionDemand[];
  /** The memory that they can have, which leaves out that of stem cells. */
  readonly poolMb: number;
  /** How long the container that a warm call would get has been idle. It is under the pause grace if that is kept running. */
  idleMsOf(action: Action, nowMs: number): number;
  victimsFor(action: Action): readonly Readonly<Container>[];
  /** Whether a container of the action that is taken to be gone might well be there. */
  mayStillHave(action: Action): boolean;
  /** Whether the call would wait in the run buffer. */
  wouldQueue(action: Action): boolean;
  /** Of the first calls in the run buffer. */
  readonly queuedDemands: readonly FunctionDemand[];
  readonly work: Pick<
    InvokerWork,
    'confirmedPace' | 'host' | 'hardware' | 'scaleOf' | 'runMsOf' | 'startMsOf'
  >;
  readonly backlog: Pick<Backlog, 'workMs' | 'coldChanceOf' | 'busyMsOf'>;
  /** False only if none of the function's calls is here, which saves making a forecast. */
  mayBeRunning(demand: FunctionDemand): boolean;
  /** Valid until the next event. */
  forecastAt(nowMs: number): InvokerForecast;
}
