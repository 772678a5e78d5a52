import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../adapters/process/logger';

/** Shorter than the ten seconds that Docker waits before it kills a container. */
const SHUTDOWN_TIMEOUT_MS = 8000;

/** Ends the process once a signal has come and the daemon has stopped. */
export async function runDaemon(
  start: () => Promise<{ stop(): Promise<void> }>,
  logger: Logger,
): Promise<never> {
  const signalled = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const daemon = await start();
  await signalled;
  logger.info('stopping');
  await Promise.race([daemon.stop(), sleep(SHUTDOWN_TIMEOUT_MS)]);
  process.exit(0);
}
