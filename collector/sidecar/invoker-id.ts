import { z } from 'zod';
import type { Logger } from '../../adapters/process/logger';
import { pause } from '../../adapters/process/pause';
import { messageOf } from '../../lib/input-error';

const REQUEST_TIMEOUT_MS = 5000;

/** A controller's `GET /invokers`, such as `{"invoker3/owdev-invoker-0": "up"}`. */
const listingSchema = z.record(z.string(), z.string());

export interface InvokerSearch {
  readonly controllerUrl: string;
  /** The invoker's `--uniqueName`. */
  readonly name: string;
  readonly intervalMs: number;
}

/**
 * Yields the invoker's id whenever it changes, and undefined when it has none. ZooKeeper hands out
 * ids in order of arrival, and anew if it loses its data, so a pod's name does not tell its id.
 */
export async function* followInvokerId(
  search: InvokerSearch,
  logger: Logger,
  signal: AbortSignal,
): AsyncGenerator<number | undefined> {
  let current: number | undefined;
  let wasAnswered = true;
  do {
    let id = current;
    try {
      id = await lookUpId(search);
      wasAnswered = true;
    } catch (error) {
      if (wasAnswered) logger.warn({ reason: messageOf(error) }, 'cannot list the invokers');
      wasAnswered = false;
    }
    if (id !== current) yield (current = id);
  } while (await pause(search.intervalMs, signal));
}

async function lookUpId({ controllerUrl, name }: InvokerSearch): Promise<number | undefined> {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const response = await fetch(new URL('/invokers', controllerUrl), { signal });
  if (!response.ok) throw new Error(`the controller answered ${response.status}`);
  const ids = Object.entries(listingSchema.parse(await response.json())).flatMap(
    ([key, status]) => {
      const [, id, uniqueName] = /^invoker(\d+)\/([^/]+)/.exec(key) ?? [];
      // An id that the invoker has given up stays listed under its name, and turns `down`.
      return uniqueName === name && status !== 'down' ? [Number(id)] : [];
    },
  );
  return ids.length === 1 ? ids[0] : undefined;
}
