import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createLogger } from '../../adapters/process/logger';
import { InputError } from '../../lib/input-error';
import { followInvokerId } from './invoker-id';
import { readSidecarSettings } from './settings';

const LOOK_UP_INTERVAL_MS = 10_000;

/** Runs in an invoker's pod: the collector, under whichever id that invoker has at the time. */
async function runSidecar(): Promise<void> {
  const settings = readSidecarSettings(process.env);
  const { WHISKRANK_CONTROLLER_URL: controllerUrl, WHISKRANK_INVOKER_NAME: name } = settings;
  const logger = createLogger('sidecar', settings.WHISKRANK_LOG_LEVEL);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());

  const search = { controllerUrl, name, intervalMs: LOOK_UP_INTERVAL_MS };
  let stopCollector: (() => void) | undefined;
  logger.info({ invokerName: name }, 'waiting for a controller to list the invoker');
  for await (const id of followInvokerId(search, logger, stop.signal)) {
    stopCollector?.();
    stopCollector = id === undefined ? undefined : startCollector(id);
    if (id === undefined) logger.warn('the invoker has no live id; sampling stops until it has');
  }
  stopCollector?.();
}

/** Returns a way to stop it. If it ends by itself the sidecar does too, for Kubernetes to restart. */
function startCollector(id: number): () => void {
  const env = { ...process.env, WHISKRANK_INVOKER_ID: `${id}` };
  const collector = spawn('whiskrank', ['collector'], { env, stdio: 'inherit' });
  once(collector, 'exit').then(([code, signal]) => {
    if (!collector.killed) fail(new InputError(`the collector ended with ${code ?? signal}`));
  }, fail);
  return () => void collector.kill();
}

function fail(error: unknown): never {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
}

runSidecar().catch(fail);
