import { randomUUID } from 'node:crypto';
import { Kafka, logLevel, type Consumer } from 'kafkajs';
import { messageOf } from '../core/input-error';
import type { Logger } from './logger';
import { pause } from './pause';

const RETRY_DELAY_MS = 2000;
const CONNECTION_TIMEOUT_MS = 3000;
/** A shutdown waits for the fetch under way. */
const FETCH_WAIT_MS = 1000;

/** Follows one topic from its end, through any outage, and commits nothing. */
export class TopicFollower {
  connected = false;
  private outageLogged = false;
  private readonly kafka: Kafka;

  constructor(
    brokers: string[],
    private readonly topic: string,
    private readonly logger: Logger,
  ) {
    this.kafka = new Kafka({
      clientId: 'whiskrank',
      brokers,
      connectionTimeout: CONNECTION_TIMEOUT_MS,
      retry: { retries: 1 },
      logLevel: logLevel.NOTHING,
    });
  }

  /** Ends when `signal` aborts, and never rejects. */
  async run(onMessage: (text: string) => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const consumer = this.kafka.consumer({
        // A group of its own, so that every agent hears every record.
        groupId: `whiskrank-${randomUUID()}`,
        // The topic is OpenWhisk's to create, with its own retention.
        allowAutoTopicCreation: false,
        maxWaitTimeInMs: FETCH_WAIT_MS,
        retry: { retries: 1, restartOnFailure: () => Promise.resolve(false) },
      });
      await this.consume(consumer, onMessage, signal).catch((error) => this.reportOutage(error));
      this.connected = false;
      await consumer.disconnect().catch(() => undefined);
      await pause(RETRY_DELAY_MS, signal);
    }
  }

  private async consume(
    consumer: Consumer,
    onMessage: (text: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    let end: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    const stop = (): void => end();
    consumer.on(consumer.events.FETCH, () => this.reportConnected());
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      this.reportOutage(payload.error);
      stop();
    });
    signal.addEventListener('abort', stop);
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [this.topic] });
      await consumer.run({
        autoCommit: false,
        eachMessage: ({ message }) => Promise.resolve(onMessage(message.value?.toString() ?? '')),
      });
      await ended;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  private reportConnected(): void {
    if (!this.connected) this.logger.info({ topic: this.topic }, 'following Kafka');
    this.connected = true;
    this.outageLogged = false;
  }

  private reportOutage(error: unknown): void {
    if (this.outageLogged) return;
    this.outageLogged = true;
    this.logger.warn({ topic: this.topic, reason: messageOf(error) }, 'cannot follow Kafka');
  }
}
