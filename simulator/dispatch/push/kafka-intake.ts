import { MIN_ACTION_MEMORY_MB, type Container } from '../../../core/openwhisk/container-pool';
import type { PoolCommand } from '../../../core/protocol/containers';
import type { Loss } from '../../../core/protocol/pool-reports';
import { Fifo } from '../../../lib/fifo';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { InvokerListener, SimulatedInvoker } from '../../cluster/simulated-invoker';
import type { SimulatedCall } from '../../traffic/simulated-call';
import { KeptPool, type KeeperLink } from './kept-pool';
import { ReactivePool } from './reactive-pool';
import { RunBuffer } from './run-buffer';

/** OpenWhisk's `concurrent-peek-factor`. */
const PEEK_FACTOR = 0.5;

/** One invoker's Kafka topic. The invoker takes a call from it only while it has a credit left. */
export class KafkaIntake implements InvokerListener {
  private readonly topic = new Fifo<SimulatedCall>();
  private readonly pool: ReactivePool;
  /** The same pool, if it follows a keeper. */
  private readonly kept: KeptPool | undefined;
  private readonly runBuffer: RunBuffer;
  private readonly maxCredits: number;
  private credits: number;

  /** `concurrencyLimit` is the most calls that any action may run in one container. */
  constructor(
    private readonly invoker: SimulatedInvoker,
    cluster: SimulatedCluster,
    concurrencyLimit: number,
    link?: KeeperLink,
  ) {
    this.kept = link && new KeptPool(invoker, cluster, () => this.onRoomFreed(), link);
    this.pool = this.kept ?? new ReactivePool(invoker, cluster, () => this.onRoomFreed());
    this.runBuffer = new RunBuffer(this.pool);
    const maxContainers = Math.floor(invoker.hardware.memoryMb / MIN_ACTION_MEMORY_MB);
    this.maxCredits = Math.floor(maxContainers * Math.max(1, concurrencyLimit * PEEK_FACTOR));
    this.credits = this.maxCredits;
    invoker.listener = this;
  }

  receive(call: SimulatedCall): void {
    this.invoker.removeExpiredContainers();
    this.topic.push(call);
    this.takeFromTopic();
  }

  obey(command: PoolCommand): void {
    this.kept?.obey(command, !this.runBuffer.isEmpty);
  }

  onGone(container: Container, loss: Loss): void {
    this.kept?.onGone(container, loss);
  }

  onUp(): void {
    this.kept?.list();
  }

  onRemoved(): void {
    this.onRoomFreed();
    this.pool.stemCells.backfill();
  }

  /** The calls that are still in the topic wait there for the restart. */
  onKilled(): void {
    this.credits = 0;
    this.runBuffer.clear();
    this.pool.clear();
  }

  onRestarted(): void {
    this.credits = this.maxCredits;
    this.pool.stemCells.restock();
    this.kept?.start();
    this.takeFromTopic();
  }

  /**
   * A credit returns only once the run buffer is empty, so a backlog narrows the intake until
   * removals widen it again.
   */
  private onRoomFreed(): void {
    if (!this.runBuffer.retry()) return;
    this.credits = Math.min(this.maxCredits, this.credits + 1);
    this.takeFromTopic();
  }

  private takeFromTopic(): void {
    while (this.credits > 0 && this.topic.size > 0) {
      this.credits--;
      const call = this.topic.shift()!;
      this.invoker.accept(call);
      this.runBuffer.add(call);
    }
  }
}
