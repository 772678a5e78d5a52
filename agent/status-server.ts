import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { InputError, messageOf } from '../core/input-error';

const REQUEST_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 64;

export interface StatusSource {
  readonly ready: boolean;
  status(): object;
}

/** Serves `GET /ready` and `GET /status`. Both only read. */
export async function serveStatus(
  source: StatusSource,
  host: string,
  port: number,
): Promise<Server> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    const [code, body] = route(source, request.method, request.url?.split('?')[0]);
    response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(`${messageOf(error)}; set WHISKRANK_HTTP_HOST or WHISKRANK_HTTP_PORT`);
  }
  return server;
}

function route(source: StatusSource, method?: string, path?: string): [number, object] {
  if (method !== 'GET' && method !== 'HEAD') return [405, { error: 'only GET is served' }];
  if (path === '/ready') return [source.ready ? 200 : 503, { ready: source.ready }];
  if (path === '/status') return [200, source.status()];
  return [404, { error: 'the routes are /ready and /status' }];
}
