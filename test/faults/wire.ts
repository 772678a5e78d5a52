import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { readStream, STREAM_START_ID } from '../../adapters/redis/event-stream';
import type { EventOf } from '../../core/protocol/events';
import { controllerMessageSchema } from '../../core/protocol/controller-messages';
import type { ControllerMessage } from '../../core/protocol/controller-messages';
import { parseJson } from '../../lib/parse-json';
import { DEFAULT_REDIS_PREFIX, redisKeys, STREAM_FIELD } from '../../core/protocol/redis-keys';

export const KEYS = redisKeys(DEFAULT_REDIS_PREFIX);
const ANSWERS = KEYS.answerChannel('0');
/** Far quicker than the plugin and the agent, though Docker may give them a way to Redis first. */
const RECONNECT_MS = 10;

/** Listens to all that passes through Redis, and forges messages. It emits `event` and `answer`. */
export class Wire extends EventEmitter {
  readonly redis: Redis;
  readonly events: { text: string; event: ControllerMessage }[] = [];
  readonly placements = new Map<string, EventOf<'placed'>>();
  /** When the agent asked for each hold. */
  readonly holds = new Map<string, number>();
  private readonly released = new Set<string>();
  firstSample: string | undefined;
  private readonly connections: Redis[] = [];
  /** What it sent itself and has yet to hear, which must not pass for the product's word. */
  private readonly forged: string[] = [];
  private readonly deafSpells = [{ fromMs: -Infinity, toMs: Infinity }];
  private closed = false;

  constructor(private readonly url: string) {
    super();
    this.redis = this.connect();
    const subscriber = this.connect();
    subscriber.on('message', (channel, text) => this.hear(channel, text));
    subscriber.on('ready', () => {
      const spell = this.deafSpells.at(-1)!;
      subscriber.subscribe(ANSWERS, KEYS.sampleChannel).then(
        () => (spell.toMs = performance.now()),
        () => undefined,
      );
    });
    subscriber.on('close', () => {
      if (this.deafSpells.at(-1)!.toMs === Infinity) return;
      this.deafSpells.push({ fromMs: performance.now(), toMs: Infinity });
    });
    void this.follow(this.connect());
  }

  /** The calls that the agent has asked to hold since then, and that nobody has let go. */
  heldSince(fromMs: number): string[] {
    return [...this.holds]
      .filter(([id, atMs]) => atMs >= fromMs && !this.released.has(id) && !this.placements.has(id))
      .map(([id]) => id);
  }

  /** Answers are not stored, so one that was published then is lost to us. */
  wasDeafAt(atMs: number): boolean {
    return this.deafSpells.some(({ fromMs, toMs }) => atMs >= fromMs && atMs <= toMs);
  }

  async forge(route: 'answer' | 'sample' | 'event', message: string | object): Promise<void> {
    const text = typeof message === 'string' ? message : JSON.stringify(message);
    this.forged.push(text);
    if (route === 'event') await this.redis.xadd(KEYS.eventStream, '*', STREAM_FIELD, text);
    else await this.redis.publish(route === 'answer' ? ANSWERS : KEYS.sampleChannel, text);
  }

  /** After a failover, which leaves its connections on the old server. */
  reconnect(): void {
    for (const connection of this.connections) connection.disconnect(true);
  }

  close(): void {
    this.closed = true;
    for (const connection of this.connections) connection.disconnect();
  }

  private connect(): Redis {
    const options = { retryStrategy: () => RECONNECT_MS, maxRetriesPerRequest: null };
    const redis = new Redis(this.url, options).on('error', () => undefined);
    this.connections.push(redis);
    return redis;
  }

  private isOwn(text: string): boolean {
    const index = this.forged.indexOf(text);
    if (index >= 0) this.forged.splice(index, 1);
    return index >= 0;
  }

  private hear(channel: string, text: string): void {
    if (this.isOwn(text)) return;
    if (channel !== ANSWERS) return void (this.firstSample ??= text);
    const message = JSON.parse(text);
    if (message.type !== 'answer') return;
    if (message.hold) this.holds.set(message.callId, performance.now());
    else this.released.add(message.callId);
    this.emit('answer', message);
  }

  private async follow(reader: Redis): Promise<void> {
    let lastId = STREAM_START_ID;
    while (!this.closed) {
      const reading = readStream(reader, KEYS.eventStream, lastId, { wait: true });
      for (const { id, text } of await reading.catch(() => sleep(RECONNECT_MS, []))) {
        lastId = id;
        const event = !this.isOwn(text) && parseJson(controllerMessageSchema, text);
        if (!event) continue;
        this.events.push({ text, event });
        if (event.type === 'placed') this.placements.set(event.callId, event);
        this.emit('event', event);
      }
    }
  }
}
