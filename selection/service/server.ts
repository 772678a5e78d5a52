import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import getRawBody from 'raw-body';
import { InputError, messageOf } from '../../lib/input-error';
import { MAX_BODY_BYTES } from './openapi';
import { Refusal } from './refusal';
import type { Routes } from './routes';
import type { SelectorSettings } from './settings';

const REQUEST_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 2048;
/** Slows a caller that retries at once, which would otherwise keep a core busy with refusals. */
const REFUSAL_DELAY_MS = 250;
const HEADERS = {
  'cache-control': 'no-store',
  'content-type': 'application/json',
  'x-content-type-options': 'nosniff',
};
const HEADERS_BY_STATUS: Record<number, Record<string, string>> = {
  401: { 'www-authenticate': 'Basic realm="OpenWhisk"' },
  413: { connection: 'close' },
  429: { 'retry-after': '1' },
};

export async function serve(routes: Routes, settings: SelectorSettings): Promise<Server> {
  const options = { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 };
  const server = createServer(options, (request, response) => {
    const answering = routes.answer({
      route: `${request.method} ${request.url!.split('?')[0]}`,
      authorization: request.headers.authorization,
      address: request.socket.remoteAddress ?? '',
      readBody: () => readBody(request),
    });
    void answering.then(async ({ status, body }) => {
      if (status === 429 || status === 401) await sleep(REFUSAL_DELAY_MS);
      const headers = { ...HEADERS, ...HEADERS_BY_STATUS[status] };
      response.writeHead(status, headers).end(JSON.stringify(body));
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  try {
    server.listen(settings.WHISKRANK_SELECTOR_PORT, settings.WHISKRANK_SELECTOR_HOST);
    await once(server, 'listening');
  } catch (error) {
    const advice = 'set WHISKRANK_SELECTOR_HOST or WHISKRANK_SELECTOR_PORT';
    throw new InputError(`${messageOf(error)}; ${advice}`);
  }
  return server;
}

async function readBody(request: IncomingMessage): Promise<unknown> {
  try {
    const length = request.headers['content-length'];
    const bytes = await getRawBody(request, { length, limit: MAX_BODY_BYTES });
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    if ((error as { status?: number }).status !== 413) {
      throw new Refusal('bad-request', 'the body is not JSON in UTF-8');
    }
    const advice = "send the input's size, not the input";
    throw new Refusal('too-large', `a body may have at most ${MAX_BODY_BYTES} bytes; ${advice}`);
  }
}
