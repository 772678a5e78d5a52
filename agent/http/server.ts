import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { InputError, messageOf } from '../../core/input-error';
import type { Monitor } from '../monitoring/monitor';
import type { AgentState } from '../status';
import { CONTENT_SECURITY_POLICY } from './page/page';
import { jsonReply, route } from './routes';

const REQUEST_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 64;
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-content-type-options': 'nosniff',
};

/** Serves the routes of docs/monitoring.md. All of them only read. */
export async function serveHttp(
  state: AgentState,
  monitor: Monitor,
  host: string,
  port: number,
): Promise<Server> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void route(state, monitor, request.method!, request.url!)
      .catch((error: unknown) => {
        state.counters.dropped.add('http-request-failed', messageOf(error));
        return jsonReply(500, { error: "the agent's log has the cause" });
      })
      .then(({ code, type, body }) =>
        response.writeHead(code, { ...HEADERS, 'content-type': type }).end(body),
      );
  });
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(`${messageOf(error)}; set WHISKRANK_HTTP_HOST or WHISKRANK_HTTP_PORT`);
  }
  return server;
}
