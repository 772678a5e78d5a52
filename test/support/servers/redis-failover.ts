import { Redis } from 'ioredis';
import { freePort, LOOPBACK } from '../../../adapters/network/free-ports';
import { eventually } from '../../../benchmarks/support/eventually';

/**
 * A failover behind one address, as a Kubernetes service or a managed Redis makes it. The successor
 * copies the primary and takes over its port, while open connections stay with the old one. That one
 * then follows a port that leads nowhere, so that nothing reaches a client that stays there.
 */
export async function failOver(
  port: number,
  successorPort: number,
  afterCopying = async () => {},
): Promise<void> {
  const [old, successor] = [port, successorPort].map((at) =>
    new Redis(at, LOOPBACK).on('error', () => {}),
  );
  try {
    // Without a disk, Redis would wait 5 s for more replicas.
    await old.config('SET', 'repl-diskless-sync', 'no');
    await successor.replicaof(LOOPBACK, port);
    await eventually(async () => expect(await successor.info()).toContain('link_status:up'));
    await successor.replicaof('NO', 'ONE');
    await afterCopying();
    await old.config('SET', 'port', await freePort());
    await successor.config('SET', 'port', port);
    await old.replicaof(LOOPBACK, 0);
  } finally {
    old.disconnect();
    successor.disconnect();
  }
}
