import { rmSync, writeFileSync } from 'node:fs';
import { pause } from '../../adapters/process/pause';
import { secretsOf, type Credentials } from './credentials';
import { initialiseDatabase } from './database';
import type { Engine } from './engine';
import { COUCHDB_URL, HEALTHY_FILE } from './settings';
import { awaitStart } from './start-watch';

export const STORES = ['couchdb', 'kafka', 'redis'];
const DAY_MS = 86_400_000;

/**
 * Waits for the stores, and creates OpenWhisk's databases. It then stays until `signal`, because
 * Compose prints a failed container's name only if it waits for that container's health.
 */
export async function prepareStores(
  engine: Engine,
  credentials: Credentials,
  signal: AbortSignal,
): Promise<void> {
  rmSync(HEALTHY_FILE, { force: true });
  await awaitStart(engine, { services: STORES, secrets: secretsOf(credentials) }, signal);
  if (signal.aborted) return;
  await initialiseDatabase(COUCHDB_URL, credentials);
  writeFileSync(HEALTHY_FILE, '');
  while (await pause(DAY_MS, signal));
}
