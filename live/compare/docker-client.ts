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

export interface Container {
  readonly name: string;
  /** Docker's word, such as `running` or `paused`. */
  readonly state: string;
  /** Empty unless Compose made it. */
  readonly service: string;
}

/** Those that pass a filter of `docker ps`, running or not. */
export async function listContainers(filter: string): Promise<Container[]> {
  const format = '{{.Names}} {{.State}} {{.Label "com.docker.compose.service"}}';
  const listing = await docker('ps', '--all', '--filter', filter, '--format', format);
  return (listing.match(/.+/g) ?? []).map((line) => {
    const [name = '', state = '', service = ''] = line.split(' ');
    return { name, state, service };
  });
}

/** As `host:port`. */
export function publishedAddress(service: string, port: number): Promise<string> {
  return docker('compose', 'port', service, String(port));
}
