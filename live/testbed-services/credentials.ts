import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const COUCHDB_PASSWORD_FILE = 'couchdb-password';
const OPENWHISK_AUTH_FILE = 'openwhisk-auth';

export interface Credentials {
  readonly couchDbPassword: string;
  /** `uuid:key`. */
  readonly openWhiskAuth: string;
}

/**
 * Creates only the credentials that are missing, because the database outlives a run and holds the
 * earlier ones.
 */
export function ensureCredentials(folder: string): void {
  writeOnce(join(folder, COUCHDB_PASSWORD_FILE), randomBytes(24).toString('hex'));
  // OpenWhisk takes only keys of exactly 64 characters.
  const key = randomBytes(32).toString('hex');
  writeOnce(join(folder, OPENWHISK_AUTH_FILE), `${randomUUID()}:${key}`);
}

export function readCredentials(folder: string): Credentials {
  return {
    couchDbPassword: readFileSync(join(folder, COUCHDB_PASSWORD_FILE), 'utf8'),
    openWhiskAuth: readFileSync(join(folder, OPENWHISK_AUTH_FILE), 'utf8'),
  };
}

export function secretsOf({ couchDbPassword, openWhiskAuth }: Credentials): string[] {
  return [couchDbPassword, ...openWhiskAuth.split(':')];
}

function writeOnce(path: string, secret: string): void {
  if (existsSync(path)) return;
  // The file is renamed into place, so that a crash cannot leave an empty secret that later runs
  // would keep.
  writeFileSync(`${path}.new`, secret, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
