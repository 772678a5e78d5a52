import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { z } from 'zod';
import { readClusterSettings } from '../../adapters/openwhisk/settings';
import { readEnvironment } from '../../adapters/process/environment';
import { redisVariables } from '../../adapters/redis/redis';
import { InputError } from '../../lib/input-error';
import type { Testbed } from './testbed';

const RESET_TIMEOUT_MS = 15 * 60_000;

/** The cluster that the variables name, reset by the user's own shell command. */
export async function ownTestbed(command: string, variables: NodeJS.ProcessEnv): Promise<Testbed> {
  // Each address must be given, because wsk's properties and the default Redis may well be
  // production's.
  for (const name of [
    'WHISKRANK_OPENWHISK_URL',
    'WHISKRANK_OPENWHISK_AUTH',
    'WHISKRANK_REDIS_URL',
  ]) {
    if (!variables[name]) throw new InputError(`--reset-command: name the testbed in ${name}`);
  }
  const tidying = new EventTarget();
  const reset = (): Promise<void> => runReset(command, tidying);
  return {
    description: "a testbed of the user's own",
    cluster: await readClusterSettings(variables),
    redis: readEnvironment(z.object(redisVariables), variables),
    reset,
    recover: reset,
    prepare: async () => undefined,
    tidyUp: async () => void tidying.dispatchEvent(new Event('tidy')),
  };
}

/** In a process group of its own, so that what the shell has started can be ended with it. */
async function runReset(command: string, tidying: EventTarget): Promise<void> {
  const { fd } = process.stderr;
  const child = spawn(command, { shell: true, detached: true, stdio: ['ignore', fd, fd] });
  const kill = (): void => void process.kill(-child.pid!, 'SIGKILL');
  const timer = setTimeout(kill, RESET_TIMEOUT_MS);
  tidying.addEventListener('tidy', kill);
  const [status, signal] = await once(child, 'exit').finally(() => {
    clearTimeout(timer);
    tidying.removeEventListener('tidy', kill);
  });
  if (status !== 0) throw new InputError(`the reset command ended with ${status ?? signal}`);
}
