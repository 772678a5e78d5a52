import type { CouchDbSettings } from '../../adapters/couchdb';
import { InputError } from '../../core/input-error';
import { readClusterSettings } from '../../testbed/replay/settings';

/** `replay` needs all of its settings and the doctor one at a time. These are never used. */
const FILLERS = {
  WHISKRANK_OPENWHISK_URL: 'http://unused.invalid',
  WHISKRANK_OPENWHISK_AUTH: 'unused:unused',
  WHISKRANK_COUCHDB_URL: 'http://unused.invalid',
};

/** Undefined if none is given and wsk's properties hold no usable one. */
export async function controllerUrl(
  option: string | undefined,
  environment: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const given = option || environment.WHISKRANK_OPENWHISK_URL;
  try {
    const variables = { ...environment, ...FILLERS, WHISKRANK_OPENWHISK_URL: given };
    return (await readClusterSettings(variables)).openWhisk.url;
  } catch (error) {
    if (!given && error instanceof InputError) return undefined;
    if (!option) throw error;
    throw new InputError('--controller: expected a URL with no login, as in http://127.0.0.1:3233');
  }
}

export async function couchDbSettings(
  environment: NodeJS.ProcessEnv,
): Promise<CouchDbSettings | undefined> {
  const { WHISKRANK_COUCHDB_URL } = environment;
  if (!WHISKRANK_COUCHDB_URL) return undefined;
  return (await readClusterSettings({ ...environment, ...FILLERS, WHISKRANK_COUCHDB_URL })).couchDb;
}
