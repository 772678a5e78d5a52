import { containerKeyOf } from '../../../core/openwhisk/container-pool';
import type { Action } from '../../../core/protocol/controller-messages';
import { logDeviationOf, Random } from '../../../lib/random';
import type { SimulatedCall } from '../../traffic/simulated-call';

/** The last call of each action. Only a real call tells a controller how to start its container. */
export class StartUps {
  private readonly lastCalls = new Map<string, SimulatedCall>();
  /** Apart from the calls' own, so that every keeper meets the same calls. */
  private readonly random = new Random('start-ups');

  remember(call: SimulatedCall): void {
    this.lastCalls.set(containerKeyOf(call.action), call);
  }

  /** A call that only starts up, with times of its own. */
  drawFor(action: Action): SimulatedCall | undefined {
    const call = this.lastCalls.get(containerKeyOf(action));
    if (!call) return undefined;
    const { createMs, initMs, startVariation, variation } = call.spec;
    const deviation = logDeviationOf(startVariation ?? variation);
    return {
      ...call,
      createMs: createMs * this.random.logNormal(deviation),
      initMs: initMs * this.random.logNormal(deviation),
      createDelayMs: undefined,
    };
  }
}
