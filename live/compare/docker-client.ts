import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../lib/input-error';

const TIMEOUT_MS = 10 * 60_000;

/** Runs the user's Docker client, and gives what it printed. */
export async function docker(...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)('docker', args, { timeout: TIMEOUT_MS })).stdout.trim();
  } catch (error) {
    const reason = messageOf(error).trim().split('\n').at(-1);
    throw new InputError(`\`docker ${args.slice(0, 2).join(' ')}\` failed: ${reason}`);
  }
}

/** The containers of a service of the Compose project, running or not. */
export async function containersOf(service: string): Promise<string[]> {
  return (await docker('compose', 'ps', '--all', '--quiet', service)).split('\n');
}

/** As `host:port`. */
export function publishedAddress(service: string, port: number): Promise<string> {
  return docker('compose', 'port', service, String(port));
}
