import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { InputError, messageOf } from '../../lib/input-error';
import type { Monitor } from '../monitoring/monitor';
import type { AgentSettings } from '../settings';
import type { AgentState } from '../status';
import { AllowedHosts } from './allowed-hosts';
import { CONTENT_SECURITY_POLICY } from './page/page';
import { jsonReply, route, type Reply } from './routes';

const REQUEST_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 64;
const MAX_HOST_CHARACTERS = 255;
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-content-type-options': 'nosniff',
};
/** They tell nothing of the cluster, and a load balancer may send them under any name. */
const PROBES = /^\/(health|ready)(\?|$)/;
const FOREIGN_HOST = jsonReply(403, {
  error: 'this Host is not served; if it is yours, add it to WHISKRANK_HTTP_ALLOWED_HOSTS',
});

/** Serves the routes of docs/monitoring.md. All of them only read. */
export async function serveHttp(
  state: AgentState,
  monitor: Monitor,
  settings: AgentSettings,
): Promise<Server> {
  const { WHISKRANK_HTTP_HOST: host, WHISKRANK_HTTP_PORT: port } = settings;
  const hosts = new AllowedHosts([host, ...settings.WHISKRANK_HTTP_ALLOWED_HOSTS]);
  const answer = async ({ method, url, headers }: IncomingMessage): Promise<Reply> => {
    if (hosts.allows(headers.host) || PROBES.test(url!))
      return route(state, monitor, method!, url!);
    state.counters.dropped.add('foreign-host', headers.host!.slice(0, MAX_HOST_CHARACTERS));
    return FOREIGN_HOST;
  };
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void answer(request)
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
