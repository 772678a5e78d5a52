import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Where scripts/install-test-servers.sh puts what apt does not supply. */
export const CACHE_FOLDER = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'whiskrank',
);
export const SERVER_PATH = [
  process.env.PATH,
  join(CACHE_FOLDER, 'redis', 'bin'),
  join(CACHE_FOLDER, 'jdk', 'bin'),
].join(delimiter);
export const INSTALL_HINT = 'Run scripts/install-test-servers.sh to install the test servers.';

const MAX_OUTPUT_CHARACTERS = 8000;
const POLL_INTERVAL_MS = 50;

export interface ServerProcess {
  readonly pid: number;
  /** Kills the server, even a paused one, and deletes its data. Safe to call twice. */
  stop(): Promise<void>;
}

export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly environment?: NodeJS.ProcessEnv;
}

export interface ServerPlan {
  readonly name: string;
  readonly startTimeoutMs: number;
  /** Writes the server's settings into its temporary folder, and says how to run it. */
  prepare(folder: string): Promise<Launch>;
  /** Asked repeatedly, with the latest output. Rejecting counts as not yet. */
  isReady(output: string): Promise<boolean>;
}

export async function startServer(plan: ServerPlan): Promise<ServerProcess> {
  const folder = await mkdtemp(join(tmpdir(), `whiskrank-${plan.name.toLowerCase()}-`));
  const removeFolder = (): Promise<void> =>
    rm(folder, { recursive: true, force: true, maxRetries: 5 });
  const launch = await plan.prepare(folder).catch(async (error: unknown) => {
    await removeFolder();
    throw error;
  });
  const child = spawn(launch.command, launch.args, {
    cwd: folder,
    env: { ...process.env, PATH: SERVER_PATH, ...launch.environment },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => (output = `${output}${chunk}`.slice(-MAX_OUTPUT_CHARACTERS)));
  }
  let ending: string | undefined;
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`could not run (${error.message}). ${INSTALL_HINT}`));
    child.once('exit', (code, signal) => resolve(`ended with ${code ?? signal}`));
  }).then((reason) => (ending = reason));

  // The data are thrown away, so a clean shutdown would only cost time.
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await ended;
    await removeFolder();
  };

  const deadlineMs = performance.now() + plan.startTimeoutMs;
  while (!(await plan.isReady(output).catch(() => false))) {
    if (ending || performance.now() > deadlineMs) {
      const reason = ending ?? `was not ready after ${plan.startTimeoutMs} ms`;
      await stop();
      throw new Error(`${plan.name} ${reason}\n${output}`);
    }
    await sleep(POLL_INTERVAL_MS);
  }
  return { pid: child.pid!, stop };
}
