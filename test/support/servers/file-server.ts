import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Serves `routes` on loopback, and 404 elsewhere, for as long as the test file runs. */
export function fileServer(routes: Record<string, RequestListener>) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    const route = routes[request.url!.split('?')[0]!];
    if (route) route(request, response);
    else response.writeHead(404).end();
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => {
    server.closeAllConnections();
    return once(server.close(), 'close');
  });
  const url = (path: string) =>
    new URL(path, `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return { requests, url };
}
