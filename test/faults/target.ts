import type { OpenWhiskSettings } from '../../adapters/openwhisk/api';

export const AGENTS = ['first-agent', 'second-agent'] as const;
export type AgentName = (typeof AGENTS)[number];
/** The collector is that of invoker 0. The relay is the agents' only way to Kafka. */
export type Part = AgentName | 'redis' | 'controller' | 'collector' | 'kafka-relay';

/** Four times the default, so that a busy test machine does not make timeouts by itself. */
export const DEADLINE_MS = 200;
export const HOLD_LIMIT_MS = 3000;
export const PLUGIN_VARIABLES = {
  WHISKRANK_TIMEOUT_MS: `${DEADLINE_MS}`,
  WHISKRANK_MAX_HOLD_MS: `${HOLD_LIMIT_MS}`,
  WHISKRANK_REPORT_MS: '100',
};

/** An invoker has room for one long call, and for short ones beside it. */
export const INVOKERS = 2;
export const INVOKER_MEMORY_MB = 896;
export const ACTION_MEMORY_MB = { short: 128, long: 512 };
export type ActionName = keyof typeof ACTION_MEMORY_MB;

/** A message that sends a call to an invoker, as far as the suite reads it. */
export interface Dispatch {
  readonly activationId: string;
  /** The call's parameters. A health test has none. */
  readonly content?: { readonly serial?: number };
  /** When it was handed to Kafka, where there is one, on the clock of `performance.now()`. */
  readonly atMs?: number;
}

/** A running installation, with one agent started, whose parts can be broken. */
export interface Target {
  readonly api: OpenWhiskSettings;
  readonly redisUrl: string;
  readonly callsPerSecond: number;
  /** Long enough for a fault to land while the calls behind it are held. */
  readonly longCallMs: number;
  /** What a call may take beyond its limit, for the plugin's grace and the way there and back. */
  readonly slackMs: number;
  /** How old the controller's gauges of its slots can be. */
  readonly gaugeAgeMs: number;

  agentUrl(agent: AgentName): string;
  /** Returns when the process exists, which is before it serves. */
  start(part: Part): Promise<void>;
  /** Returns when the process has ended. */
  stop(part: Part, signal: 'SIGKILL' | 'SIGTERM'): Promise<void>;
  freeze(part: Part): Promise<void>;
  thaw(part: Part): Promise<void>;
  /** Only where the target runs Redis itself. */
  readonly redisServer?: {
    /** Another server takes over the address, and the old one keeps its clients as a replica. */
    failOver(): Promise<void>;
    /** From the true time. */
    setClock(offsetMs: number): void;
  };
  /** All so far, across restarts of the controller. */
  dispatches(): Promise<Dispatch[]>;
  /** The last lines of each part, to explain a failure. */
  logs(): Promise<string>;
  destroy(): Promise<void>;
}
