import type { Rig } from './rig';
import type { AgentName } from './target';

/** What a fault is given, once the model is in charge under load. */
export interface Scene {
  readonly rig: Rig;
  /** The active agent. */
  readonly agent: AgentName;
  /** The calls that are held at this moment. Empty unless the policy holds. */
  readonly held: readonly string[];
  /** Waits until each of the plugin's counters has grown since the scene began. */
  untilCounted(...labels: string[]): Promise<void>;
  /** Waits until a standby has taken over from the agent, and records how long that took. */
  untilTakeover(): Promise<void>;
  /** Leaves a check for when the model is back, so that waiting for it cannot hide a slow return. */
  afterwards(check: () => Promise<void>): void;
}

export interface Fault {
  readonly name: string;
  /** Whether it runs a second time, with calls held. */
  readonly concernsHolding?: true;
  readonly hasStandby?: true;
  /** Whether the controller is down for a while, and so refuses calls. */
  readonly stopsController?: true;
  /** Breaks something, fails unless that bit, and returns at the moment of the repair. */
  run(scene: Scene): Promise<void>;
}
