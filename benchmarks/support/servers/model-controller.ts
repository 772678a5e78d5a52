import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from '../../../adapters/network/free-ports';

export interface ModelAction {
  readonly annotations: Record<string, unknown>;
  readonly updated?: number;
  readonly refusedWith?: number;
  /** By default it echoes its parameters. */
  readonly result?: Record<string, unknown>;
}

export interface ModelController {
  readonly url: string;
  /** The method and the path of each request so far. */
  readonly requests: string[];
  stop(): Promise<void>;
}

export const keyOf = (namespace: string): string => `${namespace}-uuid:s3cret-of-${namespace}`;

export function aModel(accuracy: unknown, more: Record<string, unknown> = {}): ModelAction {
  return { annotations: { 'whiskrank-task': 'classify', 'whiskrank-accuracy': accuracy, ...more } };
}

/** Stands in for a controller, with the routes that name a namespace, list actions and invoke one. */
export async function startModelController(
  namespaces: Record<string, Record<string, ModelAction>>,
): Promise<ModelController> {
  const requests: string[] = [];
  const answer = (namespace: string, url: URL, body: string): [number, unknown] => {
    const actions = namespaces[namespace]!;
    const path = decodeURIComponent(url.pathname).split('/').slice(6).join('/');
    if (!url.pathname.includes('/actions')) return [200, [namespace]];
    if (path === '') {
      const skip = Number(url.searchParams.get('skip'));
      const page = Object.entries(actions).slice(skip, skip + 200);
      return [200, page.map(([name, action]) => listed(`${namespace}/${name}`, action))];
    }
    if (!actions[path]) return [404, { error: 'The requested resource does not exist.' }];
    const { result = JSON.parse(body), refusedWith } = actions[path];
    if (refusedWith) return [refusedWith, { error: 'Refused.' }];
    const activation = { activationId: `id-${requests.length}`, duration: 0, response: { result } };
    return [result.error ? 502 : 200, activation];
  };
  const respond = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    requests.push(`${request.method} ${request.url}`);
    const body = await text(request);
    const namespace = Object.keys(namespaces).find(
      (name) => request.headers.authorization === `Basic ${btoa(keyOf(name))}`,
    );
    const url = new URL(request.url!, `http://${LOOPBACK}`);
    const [status, reply] = namespace ? answer(namespace, url, body) : [401, {}];
    response.writeHead(status).end(JSON.stringify(reply));
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    requests,
    async stop(): Promise<void> {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function listed(path: string, { annotations, updated = 1 }: ModelAction): object {
  const at = path.lastIndexOf('/');
  return {
    namespace: path.slice(0, at),
    name: path.slice(at + 1),
    updated,
    limits: { memory: 256 },
    annotations: Object.entries(annotations).map(([key, value]) => ({ key, value })),
  };
}
