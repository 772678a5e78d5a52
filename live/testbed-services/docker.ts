import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import { InputError, messageOf } from '../../lib/input-error';

const COMMAND_TIMEOUT_MS = 90_000;

const engineSchema = z.object({
  NCPU: z.int().positive(),
  CgroupDriver: z.string(),
  CPUSet: z.boolean().default(false),
});

export async function describeEngine(): Promise<z.output<typeof engineSchema>> {
  return engineSchema.parse(JSON.parse(await docker('info', '--format', '{{json .}}')));
}

/** Makes Docker create a cgroup, and keeps it occupied until the container is removed. */
export async function occupyCgroup(parent: string, image: string, label: string): Promise<void> {
  const placement = ['--cgroup-parent', parent, '--cpu-shares', '2', '--network', 'none'];
  await docker('run', '-d', '--label', label, ...placement, '--entrypoint', 'sleep', image, '600');
}

/** Returns how many there were. Paused ones go too. */
export async function removeContainers(label: string): Promise<number> {
  const listing = await docker('ps', '--all', '--quiet', '--filter', `label=${label}`);
  const ids = listing.split('\n').filter((id) => id !== '');
  if (ids.length > 0) await docker('rm', '--force', '--volumes', ...ids);
  return ids.length;
}

async function docker(...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)('docker', args, { timeout: COMMAND_TIMEOUT_MS })).stdout;
  } catch (error) {
    const reason = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    throw new InputError(`docker ${args[0]} failed: ${reason}`);
  }
}
