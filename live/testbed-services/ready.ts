import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { countHealthyInvokers } from '../../adapters/openwhisk/api';
import { InputError } from '../../lib/input-error';
import type { Credentials } from './credentials';
import { pause } from '../../adapters/process/pause';
import {
  CONTROLLER_URL,
  COUCHDB_USER,
  CPU_SUMMARY_FILE,
  DATABASES,
  HEALTHY_FILE,
  type TestbedSettings,
} from './settings';

const START_TIMEOUT_MS = 600_000;
const STARTING_POLL_MS = 1000;
const RUNNING_POLL_MS = 10_000;

export function wskLine(settings: TestbedSettings, credentials: Credentials): string {
  const apiHost = published(settings.WHISKRANK_API_PORT);
  return `wsk property set --apihost ${apiHost} --auth ${credentials.openWhiskAuth}`;
}

/** For a shell's `eval`. No value needs quoting. */
export function replayVariables(settings: TestbedSettings, credentials: Credentials): string {
  return [
    `export WHISKRANK_OPENWHISK_URL=${published(settings.WHISKRANK_API_PORT)}`,
    `export WHISKRANK_OPENWHISK_AUTH=${credentials.openWhiskAuth}`,
    `export WHISKRANK_COUCHDB_URL=${published(settings.WHISKRANK_COUCHDB_PORT)}`,
    `export WHISKRANK_COUCHDB_USER=${COUCHDB_USER}`,
    `export WHISKRANK_COUCHDB_PASSWORD=${credentials.couchDbPassword}`,
    `export WHISKRANK_COUCHDB_DATABASE=${DATABASES.activations}`,
  ].join('\n');
}

/**
 * Says how to connect once every invoker is healthy. It then stays, as the cluster's health check,
 * because `docker compose up --wait` takes a service that has ended for a failure.
 */
export async function watchInvokers(
  settings: TestbedSettings,
  credentials: Credentials,
  signal: AbortSignal,
): Promise<void> {
  const wanted = settings.WHISKRANK_INVOKERS;
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  let hasBeenReady = false;
  let previous: number | undefined;
  rmSync(HEALTHY_FILE, { force: true });
  do {
    const healthy = await countHealthyInvokers(CONTROLLER_URL);
    if (healthy !== previous) console.log(`${healthy} of ${wanted} invokers are healthy.`);
    previous = healthy;
    if (healthy < wanted) {
      rmSync(HEALTHY_FILE, { force: true });
      if (hasBeenReady || performance.now() < deadlineMs) continue;
      throw new InputError('OpenWhisk did not start; see `docker compose logs controller invoker`');
    }
    if (!hasBeenReady) {
      console.log(readFileSync(CPU_SUMMARY_FILE, 'utf8'));
      console.log(`OpenWhisk is ready. To use it, run:\n\n  ${wskLine(settings, credentials)}\n`);
    }
    hasBeenReady = true;
    writeFileSync(HEALTHY_FILE, '');
  } while (await pause(previous < wanted ? STARTING_POLL_MS : RUNNING_POLL_MS, signal));
}

function published(port: number): string {
  return `http://127.0.0.1:${port}`;
}
