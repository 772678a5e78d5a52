import type { Aged } from '../adapters/redis/reports';
import {
  someNamespacesOf,
  type ControllerReport,
  type SomeNamespaces,
} from '../core/protocol/reports';
import { follows, ROLLOUT_MODES } from '../core/protocol/rollout';

/** It is `mixed` while the controllers differ, and `unknown` while none reports. */
export const MODES_IN_FORCE = [...ROLLOUT_MODES, 'mixed', 'unknown'] as const;

export interface RolloutInForce {
  readonly mode: (typeof MODES_IN_FORCE)[number];
  /** Null unless the controllers agree on a list. */
  readonly namespaces: SomeNamespaces | null;
  /** Those that report. */
  readonly controllers: number;
}

/** By what the controllers say that they do, since the key may be unset or not yet read. */
export function rolloutInForce(reports: readonly Aged<ControllerReport>[]): RolloutInForce {
  const live = reports.filter(({ isLive }) => isLive);
  const [first] = live;
  const mode = ROLLOUT_MODES.find((known) => known === first?.mode);
  const controllers = live.length;
  if (!first || !mode) return { mode: 'unknown', namespaces: null, controllers };
  const { namespaces } = first;
  if (!live.every((report) => follows(report, { mode, namespaces }))) {
    return { mode: 'mixed', namespaces: null, controllers };
  }
  return { mode, namespaces: namespaces ? someNamespacesOf(namespaces) : null, controllers };
}
