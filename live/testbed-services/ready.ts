import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { secretsOf, type Credentials } from './credentials';
import type { Engine } from './engine';
import { lackingInvokers } from './lacking-invokers';
import { pause } from '../../adapters/process/pause';
import {
  CONTROLLER_URL,
  COUCHDB_USER,
  CPU_SUMMARY_FILE,
  DATABASES,
  HEALTHY_FILE,
  type TestbedSettings,
} from './settings';
import { awaitStart, type Start } from './start-watch';
import { STORES } from './stores';

const SERVICES = [...STORES, 'controller', 'invoker', 'collector', 'agent', 'selector'];
const LACKING_POLL_MS = 1000;
const WHOLE_POLL_MS = 10_000;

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
 * Says how to connect once every service works and every invoker is healthy. It then stays, as the
 * cluster's health check, because `docker compose up --wait` takes a service that has ended for a
 * failure.
 */
export async function watchCluster(
  engine: Engine,
  settings: TestbedSettings,
  credentials: Credentials,
  signal: AbortSignal,
): Promise<void> {
  const wanted = settings.WHISKRANK_INVOKERS;
  let previous: string | undefined;
  const lacking: Start['lacking'] = async () => {
    const lack = await lackingInvokers(CONTROLLER_URL, wanted);
    const news = lack?.problem ?? `${wanted} of ${wanted} invokers are healthy`;
    if (news !== previous) console.log(`${news}.`);
    previous = news;
    return lack;
  };
  rmSync(HEALTHY_FILE, { force: true });
  await awaitStart(
    engine,
    { services: SERVICES, lacking, secrets: secretsOf(credentials) },
    signal,
  );
  if (signal.aborted) return;
  console.log(readFileSync(CPU_SUMMARY_FILE, 'utf8'));
  console.log(`OpenWhisk is ready. To use it, run:\n\n  ${wskLine(settings, credentials)}\n`);
  let isWhole = true;
  for (;;) {
    if (isWhole) writeFileSync(HEALTHY_FILE, '');
    else rmSync(HEALTHY_FILE, { force: true });
    if (!(await pause(isWhole ? WHOLE_POLL_MS : LACKING_POLL_MS, signal))) return;
    isWhole = (await lacking()) === undefined;
  }
}

function published(port: number): string {
  return `http://127.0.0.1:${port}`;
}
