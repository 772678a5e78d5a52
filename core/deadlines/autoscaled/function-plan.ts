import type { Action } from '../../protocol/controller-messages';
import { mean } from '../../../lib/statistics';
import type { InvokerGroup } from '../../view/invoker-registry';
import type { InvokerView } from '../../view/invoker-view';

/** In revisions of about a second. The paper names Knative's 60 s, but HeROsim averages over 6. */
const WINDOW_SAMPLES = 6;

export interface Replica {
  /** What it claims of its invoker. */
  readonly memoryMb: number;
  /** When it was made, or last known to have a call. */
  usedAtMs: number;
}

/** One function's replicas, and the calls that they have had in flight. */
export class FunctionPlan {
  /** Oldest first. */
  readonly replicas = new Map<InvokerView, Replica>();
  /** OpenWhisk starts a container only for a call, so each of these gets the next one. */
  readonly unstarted: InvokerView[] = [];
  private readonly samplesByHardware = new Map<string, number[]>();
  private samples = 0;

  /** The fields describe the function's latest call. */
  constructor(
    public action: Action,
    public group: InvokerGroup,
    public calledAtMs: number,
  ) {}

  /** Held calls are shared out among the replicas. */
  sample(callsByInvoker: ReadonlyMap<number, number>, heldCalls: number): void {
    const calls = new Map([...this.samplesByHardware.keys()].map((hardware) => [hardware, 0]));
    for (const { id, work } of this.replicas.keys()) {
      const own = (callsByInvoker.get(id) ?? 0) + heldCalls / this.replicas.size;
      calls.set(work.hardware, (calls.get(work.hardware) ?? 0) + own);
    }
    this.samples = Math.min(WINDOW_SAMPLES, this.samples + 1);
    for (const [hardware, count] of calls) {
      const earlier = this.samplesByHardware.get(hardware) ?? Array<number>(WINDOW_SAMPLES).fill(0);
      this.samplesByHardware.set(hardware, [...earlier, count].slice(-this.samples));
    }
  }

  /** The mean over the window, or over the plan's life if that is shorter. */
  concurrencyOn(hardware: string): number {
    return mean(this.samplesByHardware.get(hardware) ?? [0]);
  }
}
