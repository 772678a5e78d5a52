import type { Cluster } from 'kafkajs';
import { messageOf } from '../../lib/input-error';
import { createCluster } from './cluster';
import { kafkaAccess, type KafkaAccess, type KafkaSettings } from './settings';
import type { Logger } from '../process/logger';
import { pause } from '../process/pause';
import { Turns } from '../process/turns';

export { kafkaVariables, type KafkaSettings } from './settings';

const RETRY_DELAY_MS = 1000;
/** How long a broker may hold an empty fetch. It is short, because a shutdown waits for it. */
const FETCH_WAIT_MS = 1000;
/** A fetch costs as much as dozens of records, so this pause lets each one bring a batch. */
const GATHER_MS = 25;
/** Kept small, because the agent answers no call while it decodes a fetch. */
const MAX_FETCH_BYTES = 256 * 1024;
const MAX_REASONS_PER_OUTAGE = 8;

interface FetchedPartition {
  readonly partition: number;
  readonly messages: { offset: string; value: Buffer | null; isControlRecord?: boolean }[];
}

/** Undefined if no broker is set. Throws an InputError on settings that cannot work. */
export function topicFollower(settings: KafkaSettings, logger: Logger): TopicFollower | undefined {
  const access = kafkaAccess(settings);
  return access && new TopicFollower(access, settings.WHISKRANK_KAFKA_TOPIC, logger);
}

/** Follows one topic from its end, through any outage, without a consumer group: see clusterOf. */
export class TopicFollower {
  connected = false;
  private readonly loggedReasons = new Set<string>();

  constructor(
    private readonly access: KafkaAccess,
    private readonly topic: string,
    private readonly logger: Logger,
  ) {}

  /** Ends when `signal` aborts, and never rejects. */
  async run(onMessage: (text: string) => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const cluster = createCluster(this.access);
      await this.follow(cluster, onMessage, signal).catch((error) => this.reportOutage(error));
      this.connected = false;
      await cluster.disconnect().catch(() => undefined);
      await pause(RETRY_DELAY_MS, signal);
    }
  }

  private async follow(
    cluster: Cluster,
    onMessage: (text: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const { topic } = this;
    await cluster.connect();
    const offsets = await endOffsets(cluster, topic);
    const failures: unknown[] = [];

    const followLeader = async (nodeId: string, led: number[]): Promise<void> => {
      const broker = await cluster.findBroker({ nodeId });
      while (!signal.aborted && failures.length === 0) {
        const partitions = led.map((partition) => ({
          partition,
          fetchOffset: String(offsets.get(partition)),
          maxBytes: MAX_FETCH_BYTES,
        }));
        const maxWaitTime = this.connected ? FETCH_WAIT_MS : 0;
        const { responses } = await broker.fetch({ maxWaitTime, topics: [{ topic, partitions }] });
        this.reportConnected();
        for (const fetched of responses[0]?.partitions ?? [])
          await deliver(fetched, offsets, onMessage);
        await pause(GATHER_MS, signal);
      }
    };
    const leaders = Object.entries(cluster.findLeaderForPartitions(topic, [...offsets.keys()]));
    await Promise.all(
      leaders.map(([nodeId, led]) =>
        followLeader(nodeId, led).catch((error) => failures.push(error)),
      ),
    );
    if (failures.length > 0) throw failures[0];
  }

  private reportConnected(): void {
    if (this.connected) return;
    this.logger.info({ topic: this.topic }, 'following Kafka');
    this.connected = true;
    this.loggedReasons.clear();
  }

  /** Logs each reason once, so that a refused login still shows after an earlier failure. */
  private reportOutage(error: unknown): void {
    const reason = messageOf(error);
    if (this.loggedReasons.has(reason) || this.loggedReasons.size >= MAX_REASONS_PER_OUTAGE) return;
    this.loggedReasons.add(reason);
    this.logger.warn({ topic: this.topic, reason }, 'cannot follow Kafka');
  }
}

/** The offset that each partition's next record will have. */
async function endOffsets(cluster: Cluster, topic: string): Promise<Map<number, number>> {
  await cluster.addTargetTopic(topic);
  const partitions = cluster
    .findTopicPartitionMetadata(topic)
    .map(({ partitionId }) => ({ partition: partitionId }));
  const [ends] = await cluster.fetchTopicsOffset([{ topic, partitions, fromBeginning: false }]);
  return new Map(ends?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
}

/** Calls are answered between its turns. */
async function deliver(
  { partition, messages }: FetchedPartition,
  offsets: Map<number, number>,
  onMessage: (text: string) => void,
): Promise<void> {
  const turns = new Turns();
  for (const { offset, value, isControlRecord } of messages) {
    if (turns.isOver) await turns.next();
    // A batch comes whole, even if the fetch began in its middle.
    if (Number(offset) < offsets.get(partition)!) continue;
    offsets.set(partition, Number(offset) + 1);
    if (!isControlRecord) onMessage(value?.toString() ?? '');
  }
}
