import { Redis } from 'ioredis';
import { anAction } from './cluster';

/** An entry of a listing. */
export function anIdleContainer(container, action = anAction()) {
  return { container, action, sinceUseMs: 5000, idleMs: 4000, isReady: true };
}

/** Plays an invoker's plugin through a real Redis. */
export class PlayedInvoker {
  /** What agents have sent on its channel. */
  readonly commands = [];
  readonly epoch = 1798200000000;
  seq = 0;
  private readonly client: Redis;
  private readonly listener: Redis;

  constructor(
    redisUrl: string,
    private readonly id = 0,
  ) {
    [this.client, this.listener] = [0, 1].map(() => new Redis(redisUrl).on('error', () => {}));
    this.listener.on('message', (_, text) => this.commands.push(JSON.parse(text)));
  }

  async connect() {
    await this.listener.subscribe(`whiskrank:commands:${this.id}`);
    return this;
  }

  report(is, fields = {}) {
    const envelope = { v: 1, type: 'pool', invoker: this.id, epoch: this.epoch, seq: ++this.seq };
    const report = { ...envelope, poolMb: 1792, change: { is, ...fields } };
    return this.client.xadd('whiskrank:events', '*', 'json', JSON.stringify(report));
  }

  list(keeper, containers = []) {
    return this.report('listed', { keeper, containers, version: '1.0.0' });
  }

  /** Returns once it has heard all that Redis has published so far. */
  async catchUp() {
    await this.listener.ping();
  }

  close() {
    this.client.disconnect();
    this.listener.disconnect();
  }
}
