// The two places where the public interface of kafkajs cannot serve. Both depend on the source of
// version 2.2.4, which is why package.json names exactly that version.
import type { Assigner, Cluster, Kafka } from 'kafkajs';
import RequestQueue from 'kafkajs/src/network/requestQueue';

// After its first response, each connection of kafkajs checks its queue of unsent requests with a
// timer that starts itself again even when the queue is empty. The timer's delay is then negative,
// so it fires every millisecond until the connection closes, and an idle agent never sleeps. No
// option turns this off. Skipping the timer for an empty queue is safe, because kafkajs asks for it
// again whenever it queues a request.
const scheduleCheck = RequestQueue.prototype.scheduleCheckPendingRequests;
RequestQueue.prototype.scheduleCheckPendingRequests = function (this: RequestQueue): void {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/**
 * Returns the client's `Cluster`, through which records can be fetched without a consumer group.
 *
 * A kafkajs consumer cannot be assigned partitions: it reads only as a member of a group. Every
 * agent must hear every record, so each would need a group of its own. Its Kafka user would then
 * need a right on groups, where today the right to read the topic is enough, and a broker would by
 * default keep each new group waiting for 3 s.
 *
 * `Cluster` is in the published types of kafkajs, but the only code that is handed one is a
 * consumer's partition assigner. So this creates a consumer, which calls the assigner's factory at
 * once, and never connects that consumer.
 */
export function clusterOf(kafka: Kafka, options: { allowAutoTopicCreation: boolean }): Cluster {
  let captured: Cluster | undefined;
  const capture = ({ cluster }: { cluster: Cluster }): Assigner => {
    captured = cluster;
    return {} as Assigner;
  };
  kafka.consumer({ ...options, groupId: 'never-joined', partitionAssigners: [capture] });
  return captured!;
}
