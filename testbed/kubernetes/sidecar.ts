import { createLogger } from '../../adapters/logger';
import { runCollector } from '../../collector/collector';
import { readCollectorConfig } from '../../collector/config';
import { InputError } from '../../core/input-error';
import { followInvokerId } from './invoker-id';
import { readSidecarSettings } from './sidecar-settings';

const LOOK_UP_INTERVAL_MS = 10_000;

/** Runs in an invoker's pod: the collector, under whichever id that invoker has at the time. */
async function runSidecar(): Promise<void> {
  const { WHISKRANK_CONTROLLER_URL: controllerUrl, WHISKRANK_INVOKER_NAME: name } =
    readSidecarSettings(process.env);
  const config = readCollectorConfig(process.env);
  const logger = createLogger('collector', config.WHISKRANK_LOG_LEVEL);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());

  const search = { controllerUrl, name, intervalMs: LOOK_UP_INTERVAL_MS };
  let collecting = new AbortController();
  logger.info({ invokerName: name }, 'waiting for a controller to list the invoker');
  for await (const id of followInvokerId(search, logger, stop.signal)) {
    collecting.abort();
    collecting = new AbortController();
    if (id === undefined)
      logger.warn('the invoker is no longer listed; sampling stops until it is');
    else
      runCollector({ ...config, WHISKRANK_INVOKER_ID: id }, logger, collecting.signal).catch(fail);
  }
  collecting.abort();
}

function fail(error: unknown): never {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
}

runSidecar().catch(fail);
