import type { SentinelState } from '../../adapters/redis/sentinel-survey';
import type { Reports } from '../../adapters/redis/reports';
import type { ControllerReport } from '../../core/protocol/reports';
import type { StoredRollout } from '../../core/protocol/rollout';

/** What the doctor has seen of an installation. Gathering it judges nothing. */
export interface Facts {
  /** The doctor's own. */
  readonly version: string;
  readonly redis: Seen<RedisFacts> | Failed;
  /** Empty unless the Redis URL lists sentinels. */
  readonly sentinels: readonly SentinelState[];
  readonly controller: Probe<Throttles>;
  readonly couchDb: Probe<unknown>;
  readonly log: LogFacts | undefined;
}

export interface Seen<Value> {
  readonly state: 'seen';
  readonly value: Value;
}

export interface Failed {
  readonly state: 'failed';
  readonly reason: string;
}

export type Probe<Value> = Seen<Value> | Failed | { readonly state: 'not-configured' };

export interface RedisFacts extends Reports {
  /** Undefined where INFO is refused. */
  readonly server: RedisServerFacts | undefined;
  readonly rollout: StoredRollout;
  /** The `fallback` of each of the latest `placed` events. */
  readonly placements: readonly (string | null)[];
}

export interface RedisServerFacts {
  readonly version: string;
  readonly isReplica: boolean;
  readonly usedBytes: number;
  /** 0 is no limit. */
  readonly maxBytes: number;
  readonly evictionPolicy: string;
  /** Snapshots alone lose every change since the last one when Redis is killed. */
  readonly isAppendOnly: boolean;
  readonly isDiskFailing: boolean;
}

export type Throttles = Pick<ControllerReport, 'invocationsPerMinute' | 'concurrentInvocations'>;

/** How the last start in a controller's log went. It quotes no more than a class or a setting. */
export type LogFacts =
  | { readonly start: 'not-shown' | 'jar-missing' | 'fpc' }
  | { readonly start: 'wrong-build'; readonly error: string }
  | { readonly start: 'bad-setting'; readonly settings: readonly string[] }
  | { readonly start: 'started'; readonly balancer: string };

export interface Finding {
  /** Only a problem makes the doctor fail. */
  readonly level: 'problem' | 'note';
  /** A stable name for scripts; docs/monitoring.md lists them. */
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
}

export function problem(code: string, message: string, remedy: string): Finding {
  return { level: 'problem', code, message, remedy };
}

export function note(code: string, message: string, remedy: string): Finding {
  return { level: 'note', code, message, remedy };
}
