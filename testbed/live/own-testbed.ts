import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { z } from 'zod';
import { readEnvironment } from '../../adapters/environment';
import { redisVariables } from '../../adapters/redis';
import { InputError } from '../../core/input-error';
import { readClusterSettings } from '../replay/settings';
import type { Testbed } from './testbed';

const RESET_TIMEOUT_MS = 15 * 60_000;

/** The cluster that the variables name, reset by the user's own shell command. */
export async function ownTestbed(command: string, variables: NodeJS.ProcessEnv): Promise<Testbed> {
  // wsk's properties and the default Redis may well be production's.
  for (const name of ['WHISKRANK_OPENWHISK_URL', 'WHISKRANK_REDIS_URL']) {
    if (!variables[name]) throw new InputError(`--reset-command: name the testbed in ${name}`);
  }
  return {
    description: "a testbed of the user's own",
    cluster: await readClusterSettings(variables),
    redis: readEnvironment(z.object(redisVariables), variables),
    reset: () => runReset(command),
    recover: () => runReset(command),
    close: () => Promise.resolve(),
  };
}

async function runReset(command: string): Promise<void> {
  const child = spawn(command, {
    shell: true,
    stdio: ['ignore', process.stderr.fd, process.stderr.fd],
    timeout: RESET_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  const [status, signal] = await once(child, 'exit');
  if (status !== 0) throw new InputError(`the reset command ended with ${status ?? signal}`);
}
