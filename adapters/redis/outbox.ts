import type { Receiver, RedisConnection } from './connection';

/** Past this, a held outbox sends what it has. */
const MAX_HELD_COMMANDS = 256;

/** Sends encoded commands at once or, while it is held, together in one write. */
export class Outbox {
  private text = '';
  private receivers: Receiver[] = [];
  private isHeld = false;

  constructor(private readonly redis: Pick<RedisConnection, 'sendEncoded'>) {}

  get size(): number {
    return this.receivers.length;
  }

  send(command: string, receiver: Receiver): void {
    this.text += command;
    this.receivers.push(receiver);
    if (!this.isHeld || this.size >= MAX_HELD_COMMANDS) this.flush();
  }

  hold(): void {
    this.isHeld = true;
  }

  release(): void {
    this.isHeld = false;
    this.flush();
  }

  flush(): void {
    const { text, receivers } = this;
    if (receivers.length === 0) return;
    this.text = '';
    this.receivers = [];
    this.redis.sendEncoded(text, receivers);
  }
}
