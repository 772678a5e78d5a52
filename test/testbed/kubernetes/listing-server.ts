import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LOOPBACK } from '../../../adapters/network/free-ports';

export type Listing = Record<string, string>;

/** Answers `GET /invokers` as a controller does: each listing once, the last for good, 503 for null. */
export async function serveListings(
  listings: (Listing | null)[],
): Promise<{ port: number; url: string; stop(): void }> {
  let served = 0;
  const server = createServer((request, response) => {
    const listing = listings[Math.min(served++, listings.length - 1)];
    const status = request.url !== '/invokers' ? 404 : listing ? 200 : 503;
    response.writeHead(status, { connection: 'close' }).end(JSON.stringify(listing));
  }).listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://${LOOPBACK}:${port}`, stop: () => void server.close() };
}
