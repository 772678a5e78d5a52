import type { Activation } from '../../adapters/openwhisk/activation-record';
import type { ActivationStore } from '../../adapters/openwhisk/couchdb';
import { messageOf } from '../../lib/input-error';
import type { Clock } from './clock';

const POLL_INTERVAL_MS = 1000;

export interface Collection {
  readonly byId: ReadonlyMap<string, Activation>;
  readonly failedReads: number;
  /** Why the last read failed, if it did: the missing records may then exist after all. */
  readonly finalError: string | undefined;
}

/**
 * Polls until every record is stored, or none has been added for `patienceMs`. A backlog may take
 * long to drain, so the deadline moves with each new record; their number bounds the wait.
 */
export async function collectActivations(
  store: Pick<ActivationStore, 'fetch'>,
  wanted: { readonly namespace: string; readonly activationIds: readonly string[] },
  patienceMs: number,
  clock: Clock,
  onWaiting: (count: number) => void,
): Promise<Collection> {
  const byId = new Map<string, Activation>();
  let pendingIds = wanted.activationIds;
  let deadlineMs = clock.nowMs() + patienceMs;
  let failedReads = 0;
  for (;;) {
    let finalError: string | undefined;
    try {
      for (const activation of await store.fetch(wanted.namespace, pendingIds)) {
        byId.set(activation.activationId, activation);
      }
    } catch (error) {
      failedReads++;
      finalError = messageOf(error);
    }
    const stillPendingIds = pendingIds.filter((id) => !byId.has(id));
    if (stillPendingIds.length < pendingIds.length) deadlineMs = clock.nowMs() + patienceMs;
    pendingIds = stillPendingIds;
    if (pendingIds.length === 0 || clock.nowMs() >= deadlineMs) {
      return { byId, failedReads, finalError };
    }
    onWaiting(pendingIds.length);
    await clock.sleep(POLL_INTERVAL_MS);
  }
}
