import { z } from 'zod';
import { requestJson } from '../../adapters/openwhisk/request';
import type { Lack } from './start-watch';

const REQUEST_TIMEOUT_MS = 15_000;

/** A controller's `GET /invokers`, such as `{"invoker3/name": "up"}`. */
const listingSchema = z.record(z.string(), z.string());

/**
 * Which of the first `count` invokers are not up, if any. Those of workers have higher ids. None is
 * up while the controller does not answer.
 */
export async function lackingInvokers(url: string, count: number): Promise<Lack | undefined> {
  const statuses = await statusesById(url);
  const ids = Array.from({ length: count }, (_, id) => id).filter(
    (id) => statuses.get(id) !== 'up',
  );
  if (ids.length === 0) return undefined;
  return {
    problem: `${count - ids.length} of ${count} invokers are healthy`,
    service: 'invoker',
    replicas: ids.map((id) => id + 1),
    // Such an invoker pings again after it has lost calls. OpenWhisk then tests it once a minute,
    // until at most three of its last ten results are timeouts.
    isMending: ids.every((id) => statuses.get(id) === 'unresponsive'),
  };
}

async function statusesById(url: string): Promise<Map<number, string>> {
  const replying = requestJson({ url }, '/invokers', { timeoutMs: REQUEST_TIMEOUT_MS });
  const reply = await replying.catch(() => undefined);
  const listing = Object.entries(listingSchema.safeParse(reply?.body).data ?? {});
  return new Map(
    listing.map(([name, status]) => [Number(/^invoker(\d+)/.exec(name)?.[1]), status]),
  );
}
