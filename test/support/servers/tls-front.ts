import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import type { Identity } from '../certificates';

/** Ends TLS before a plain server on loopback, as OpenWhisk's nginx does before a controller. */
export async function startTlsFront(plainUrl: string, { certFile, keyFile }: Identity) {
  const sockets: Socket[] = [];
  const identity = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
  const server = createServer(identity, (socket) => {
    sockets.push(socket);
    pipeline(socket, connect(Number(new URL(plainUrl).port), LOOPBACK), socket, () => {});
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    url: `https://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    stop(): void {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
