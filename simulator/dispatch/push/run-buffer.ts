import type { SimulatedCall } from '../../traffic/simulated-call';
import type { ReactivePool } from './reactive-pool';

/**
 * The calls that an invoker has taken from Kafka and has no container for. They start strictly in
 * order.
 */
export class RunBuffer {
  private readonly calls: SimulatedCall[] = [];

  constructor(private readonly pool: ReactivePool) {}

  get isEmpty(): boolean {
    return this.calls.length === 0;
  }

  /** Behind a waiting call it waits too, even if its own container is idle. */
  add(call: SimulatedCall): void {
    if (this.calls.length > 0 || !this.pool.tryStart(call)) this.calls.push(call);
  }

  clear(): void {
    this.calls.length = 0;
  }

  /** Starts as many as fit. Returns whether none is left. */
  retry(): boolean {
    while (this.calls.length > 0) {
      if (!this.pool.tryStart(this.calls[0]!)) return false;
      this.calls.shift();
    }
    return true;
  }
}
