import { MIN_ACTION_MEMORY_MB } from '../../../core/openwhisk/container-pool';
import { Fifo } from '../../../lib/fifo';
import { fitToHardware } from '../../cluster/hardware';
import type { SimulatedInvoker } from '../../cluster/simulated-invoker';
import type { SimulatedCall } from '../../traffic/simulated-call';
import { RunBuffer } from './run-buffer';

/** OpenWhisk's `concurrent-peek-factor`. */
const PEEK_FACTOR = 0.5;

/** One invoker's Kafka topic. The invoker takes a call from it only while it has a credit left. */
export class KafkaIntake {
  private readonly topic = new Fifo<SimulatedCall>();
  private readonly runBuffer: RunBuffer;
  private readonly maxCredits: number;
  private credits: number;

  /** `concurrencyLimit` is the most calls that any action may run in one container. */
  constructor(
    private readonly invoker: SimulatedInvoker,
    concurrencyLimit: number,
  ) {
    this.runBuffer = new RunBuffer(invoker);
    const maxContainers = Math.floor(invoker.hardware.memoryMb / MIN_ACTION_MEMORY_MB);
    this.maxCredits = Math.floor(maxContainers * Math.max(1, concurrencyLimit * PEEK_FACTOR));
    this.credits = this.maxCredits;
    invoker.onRoomFreed = () => this.onRoomFreed();
  }

  receive(call: SimulatedCall): void {
    fitToHardware(call, this.invoker.hardware);
    this.invoker.removeExpiredContainers();
    this.topic.push(call);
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
      this.runBuffer.add(this.topic.shift()!);
    }
  }
}
