import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import nano from 'nano';
import { InputError, messageOf } from '../../lib/input-error';
import type { Credentials } from './credentials';
import { ACTIVATION_DESIGNS, ENTITY_DESIGNS, SUBJECT_DESIGNS } from './design-documents';
import { COUCHDB_USER, DATABASES } from './settings';

const NAMESPACE = 'guest';
const REQUEST_TIMEOUT_MS = 30_000;
/** CouchDB opens its port a moment before it answers. */
const START_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 500;

/** Gives OpenWhisk its databases, views and one namespace. It keeps whatever else is there. */
export async function initialiseDatabase(url: string, credentials: Credentials): Promise<void> {
  const login = Buffer.from(`${COUCHDB_USER}:${credentials.couchDbPassword}`).toString('base64');
  const headers = { authorization: `Basic ${login}` };
  const requestDefaults = { headers, timeout: REQUEST_TIMEOUT_MS };
  const server = nano({ url, parseUrl: false, requestDefaults });

  const [uuid, key] = credentials.openWhiskAuth.split(':');
  const namespaces = [{ name: NAMESPACE, uuid, key }];
  const subject = { _id: NAMESPACE, subject: NAMESPACE, namespaces };
  const contents = {
    // CouchDB logs an error every few seconds until it has this one.
    _users: [],
    [DATABASES.subjects]: [...SUBJECT_DESIGNS, subject],
    [DATABASES.entities]: ENTITY_DESIGNS,
    [DATABASES.fpcEntities]: ENTITY_DESIGNS,
    [DATABASES.activations]: ACTIVATION_DESIGNS,
  };
  try {
    const existing = await listOnceStarted(server);
    for (const [name, documents] of Object.entries(contents)) {
      // One shard: more would only multiply the work of indexing on one host.
      if (!existing.includes(name)) await server.db.create(name, { n: 1, q: 1 });
      for (const document of documents) await put(server.use(name), document);
    }
  } catch (error) {
    // Pass on only the message, because nano's error holds the request's headers, with the
    // password.
    throw new InputError(`cannot initialise CouchDB at ${url}: ${messageOf(error)}`);
  }
}

async function listOnceStarted(server: nano.ServerScope): Promise<string[]> {
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      return await server.db.list();
    } catch (error) {
      const isRefusal = (statusOf(error) ?? 500) < 500;
      if (isRefusal || performance.now() > deadlineMs) throw error;
      await sleep(POLL_INTERVAL_MS);
    }
  }
}

async function put(
  database: nano.DocumentScope<unknown>,
  document: { _id: string },
): Promise<void> {
  const stored = await database.get(document._id).catch((error: unknown) => {
    if (statusOf(error) !== 404) throw error;
  });
  const revised = { ...document, _rev: stored?._rev };
  if (!isDeepStrictEqual(stored, revised)) await database.insert(revised);
}

function statusOf(error: unknown): number | undefined {
  return (error as nano.RequestError).statusCode;
}
