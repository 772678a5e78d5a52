import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from '../../../adapters/network/free-ports';

export interface ControllerRequest {
  readonly method: string;
  /** Below /api/v1/namespaces. */
  readonly path: string;
  readonly body: unknown;
}

/** A status and a body, or undefined to drop the connection. */
export type ControllerReply = readonly [number, unknown] | undefined;

export interface FakeController {
  readonly url: string;
  readonly auth: string;
  readonly requests: ControllerRequest[];
  /** Replace it to script the answers. */
  answer(request: ControllerRequest): ControllerReply | Promise<ControllerReply>;
  stop(): Promise<void>;
}

/** The outside of OpenWhisk's REST API: it checks the key, and accepts everything else. */
export async function startFakeController(): Promise<FakeController> {
  const auth = 'some-uuid:s3cret-key';
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const request = {
      method: incoming.method!,
      path: incoming.url!.replace('/api/v1/namespaces', ''),
      body: body ? JSON.parse(body) : undefined,
    };
    controller.requests.push(request);
    const isKnown = incoming.headers.authorization === `Basic ${btoa(auth)}`;
    const reply: ControllerReply = isKnown ? await controller.answer(request) : [401, {}];
    if (reply) response.writeHead(reply[0]).end(JSON.stringify(reply[1]));
    else response.destroy();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const controller: FakeController = {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    auth,
    requests: [],
    answer: ({ method }) => {
      if (method === 'POST') return [202, { activationId: `id-${controller.requests.length}` }];
      return [200, method === 'GET' ? ['guest'] : {}];
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return controller;
}
