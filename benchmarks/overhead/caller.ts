import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ActionDefinition } from '../../adapters/openwhisk/api';

const CALL_TIMEOUT_MS = 70_000;

export const NO_OP_NAME = 'no-op';
/** Without a log, the result and the freeing of the container are one message. */
export const NO_OP: ActionDefinition = {
  kind: 'nodejs:20',
  code: "const container = require('os').hostname(); function main() { return { container }; }",
  memoryMb: 128,
  timeoutMs: 60_000,
  logsMb: 0,
};

export interface TimedCall {
  readonly callId: string;
  readonly ms: number;
  readonly container: string;
}

/** Makes blocking calls through one controller, one at a time, over one kept-alive connection. */
export class Caller {
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 1 });

  constructor(
    private readonly url: string,
    private readonly auth: string,
  ) {}

  async block(calls: number): Promise<TimedCall[]> {
    const block: TimedCall[] = [];
    while (block.length < calls) block.push(await this.call());
    return block;
  }

  close(): void {
    this.agent.destroy();
  }

  private async call(): Promise<TimedCall> {
    const url = `${this.url}/api/v1/namespaces/_/actions/${NO_OP_NAME}?blocking=true`;
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const startedMs = performance.now();
    const sent = request(url, { method: 'POST', agent: this.agent, auth: this.auth, signal }).end();
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    const body = await text(reply);
    const ms = performance.now() - startedMs;
    if (reply.statusCode !== 200) throw new Error(`a call got HTTP ${reply.statusCode}: ${body}`);
    const { activationId, response } = JSON.parse(body);
    return { callId: activationId, ms, container: response.result.container };
  }
}
