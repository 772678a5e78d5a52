import type { VariantLoad } from '../core/candidate';
import { confidencesOf, type Deployment } from './cases';

/** The thesis's stand-in for a model: a call's delay is fixed when it arrives. */
export class SimulatedModel {
  private running = 0;
  /** How many containers it has. None is ever evicted. */
  private containers: number;
  private readonly confidences: number[];

  constructor(
    readonly parameters: Deployment,
    private readonly coldStartMs: number,
  ) {
    this.containers = coldStartMs > 0 ? 0 : Infinity;
    this.confidences = confidencesOf(parameters);
  }

  load(): VariantLoad {
    return { callsInFlight: this.running, warmSlots: this.containers - this.running, queueMs: 0 };
  }

  /** The draws are uniform in (0, 1). */
  start(
    size: number,
    draws: { feature: number; jitter: number },
  ): { runMs: number; confidence: number; cold: boolean } {
    const { baseMs, perUnitMs, perCallMs, jitterMs } = this.parameters;
    const cold = this.running === this.containers;
    if (cold) this.containers++;
    const warmMs = baseMs + size * perUnitMs + this.running++ * perCallMs + draws.jitter * jitterMs;
    const confidence = this.confidences[Math.floor(draws.feature * this.confidences.length)]!;
    return { runMs: warmMs + (cold ? this.coldStartMs : 0), confidence, cold };
  }

  finish(): void {
    this.running--;
  }
}
