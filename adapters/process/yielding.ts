import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Environment } from '../../core/episodes/environment';

/**
 * Gives the event loop a turn before each episode. A simulated episode never waits for I/O, so
 * otherwise no timer would run, and ONNX Runtime's buffers would not be freed until the last one.
 */
export function yielding(environment: Environment): Environment {
  return {
    async runEpisode(policy, key) {
      await yieldToEventLoop();
      return environment.runEpisode(policy, key);
    },
  };
}
