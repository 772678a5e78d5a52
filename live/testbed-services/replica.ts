import { lookup, Resolver } from 'node:dns/promises';
import { hostname } from 'node:os';
import { InputError } from '../../lib/input-error';

/**
 * Which replica of its service this container is, from 1. Compose tells a container nothing, but
 * Docker's DNS maps its address back to `project-service-N.network`, and that needs no privilege.
 */
export async function replicaNumber(): Promise<number> {
  const { address } = await lookup(hostname(), 4);
  // Not `reverse`, which would stop at the container's id in /etc/hosts.
  const pointer = `${address.split('.').reverse().join('.')}.in-addr.arpa`;
  const [name = ''] = await new Resolver({ timeout: 2000, tries: 4 }).resolvePtr(pointer);
  const number = /^[^.]*[-_](\d+)(\.|$)/.exec(name)?.[1];
  if (number === undefined) throw new InputError(`"${name}" is not a name that Compose gives`);
  return Number(number);
}
