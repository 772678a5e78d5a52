import { randomUUID } from 'node:crypto';
import type { CouchDbServer } from './couchdb';

/** Creates the database, and returns the way to store documents in it. */
export async function createDatabase(
  { url, user, password }: CouchDbServer,
  name: string,
): Promise<(...docs: object[]) => Promise<void>> {
  async function send(method: string, path: string, body: object): Promise<void> {
    const response = await fetch(`${url}/${name}${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`${user}:${password}`)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20_000),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`CouchDB answered ${response.status}: ${answer}`);
  }
  await send('PUT', '', {});
  return (...docs) => send('POST', '/_bulk_docs', { docs });
}

/** As an invoker stores it, for the namespace `guest`, with a duration of 300 ms. */
export function activationDocument(
  activationId: string,
  annotations: { waitTime?: number; initTime?: number },
  statusCode = 0,
): object {
  return {
    _id: `guest/${activationId}`,
    entityType: 'activation',
    activationId,
    namespace: 'guest',
    name: 'hello',
    start: 1_700_000_000_000,
    end: 1_700_000_000_300,
    duration: 300,
    response: { statusCode, result: { greeting: 'private' } },
    logs: [],
    annotations: Object.entries({ path: 'guest/hello', timeout: false, ...annotations }).map(
      ([key, value]) => ({ key, value }),
    ),
  };
}

/** A warm call of that action, unless `annotations` say otherwise. */
export function pastActivation(
  path: string,
  start: number,
  duration?: number,
  annotations = {},
): object {
  const usual = { path, kind: 'nodejs:20', limits: { memory: 256 }, waitTime: 20 };
  const id = randomUUID().replaceAll('-', '');
  return { ...activationDocument(id, { ...usual, ...annotations }), start, duration };
}
