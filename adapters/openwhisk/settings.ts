import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { CouchDbSettings } from './couchdb';
import { readEnvironment } from '../process/environment';
import type { OpenWhiskSettings } from './api';
import { readOpenWhiskCa } from './request';
import { serverUrl } from '../network/server-url';
import { InputError, messageOf } from '../../lib/input-error';

const MAX_PROPERTIES_BYTES = 65_536;

export interface ClusterSettings {
  readonly openWhisk: OpenWhiskSettings;
  readonly couchDb: CouchDbSettings;
}

export const controllerUrlSchema = serverUrl(
  "the controller's URL, such as http://127.0.0.1:3233, here or in wsk's APIHOST",
  'WHISKRANK_OPENWHISK_AUTH',
);

const openWhiskSchema = z.object({
  WHISKRANK_OPENWHISK_URL: controllerUrlSchema,
  WHISKRANK_OPENWHISK_AUTH: z
    .string("expected a key, here or in wsk's AUTH")
    .regex(/^[^:\s]+:\S+$/, 'expected a key of the form UUID:KEY'),
});

const couchDbSchema = z.object({
  WHISKRANK_COUCHDB_URL: serverUrl(
    "the URL of OpenWhisk's CouchDB, such as http://127.0.0.1:5984",
    'WHISKRANK_COUCHDB_USER and WHISKRANK_COUCHDB_PASSWORD',
  ),
  WHISKRANK_COUCHDB_USER: z.string().optional(),
  WHISKRANK_COUCHDB_PASSWORD: z.string().optional(),
  WHISKRANK_COUCHDB_DATABASE: z.string().default('whisk_activations'),
});

/** From `WHISKRANK_*` variables and, for what they leave out, from the `wsk` CLI's properties. */
export async function readClusterSettings(
  environment: NodeJS.ProcessEnv,
): Promise<ClusterSettings> {
  const openWhisk = await readOpenWhiskSettings(environment);
  return { openWhisk, couchDb: readCouchDbSettings(environment) };
}

export async function readOpenWhiskSettings(
  environment: NodeJS.ProcessEnv,
): Promise<OpenWhiskSettings> {
  const { WHISKRANK_OPENWHISK_URL: url, WHISKRANK_OPENWHISK_AUTH: auth } = environment;
  const wsk = url && auth ? {} : await readWskProperties(environment);
  const variables = readEnvironment(openWhiskSchema, {
    WHISKRANK_OPENWHISK_URL: url || wsk.url,
    WHISKRANK_OPENWHISK_AUTH: auth || wsk.auth,
  });
  return {
    url: variables.WHISKRANK_OPENWHISK_URL,
    auth: variables.WHISKRANK_OPENWHISK_AUTH,
    ca: readOpenWhiskCa(environment),
  };
}

export function readCouchDbSettings(environment: NodeJS.ProcessEnv): CouchDbSettings {
  const variables = readEnvironment(couchDbSchema, environment);
  return {
    url: variables.WHISKRANK_COUCHDB_URL,
    user: variables.WHISKRANK_COUCHDB_USER,
    password: variables.WHISKRANK_COUCHDB_PASSWORD,
    database: variables.WHISKRANK_COUCHDB_DATABASE,
  };
}

export async function readWskProperties(
  environment: NodeJS.ProcessEnv,
): Promise<Partial<OpenWhiskSettings>> {
  // As in wsk, an empty WSK_CONFIG_FILE means that no file is read.
  const path = environment.WSK_CONFIG_FILE ?? join(environment.HOME || homedir(), '.wskprops');
  let text: string;
  try {
    const stats = await stat(path);
    if (!stats.isFile()) return {};
    if (stats.size > MAX_PROPERTIES_BYTES) throw new Error('too large for wsk properties');
    text = new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return {};
    throw new InputError(`${path}: cannot be read (${messageOf(error)})`);
  }
  const property = (name: string): string | undefined =>
    new RegExp(`^[ \\t]*${name}[ \\t]*=[ \\t]*(\\S+)`, 'm').exec(text)?.[1];
  const host = property('APIHOST');
  return { url: host && !host.includes('://') ? `https://${host}` : host, auth: property('AUTH') };
}
