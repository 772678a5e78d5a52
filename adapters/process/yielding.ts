import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { CallResult } from '../../core/episodes/call-result';
import type { SimulatedEnvironment } from '../../core/episodes/environment';

/**
 * Gives the event loop a turn before each episode, and now and then within it. A simulated episode
 * never waits for I/O, so otherwise no timer would run, and no session of ONNX Runtime would be freed.
 */
export function yielding(environment: SimulatedEnvironment): SimulatedEnvironment {
  const streamEpisode: SimulatedEnvironment['streamEpisode'] = async (scheduler, key, sink) => {
    await yieldToEventLoop();
    return environment.streamEpisode(scheduler, key, sink, () => yieldToEventLoop());
  };
  return {
    streamEpisode,
    async runEpisode(scheduler, key) {
      const results: CallResult[] = [];
      await streamEpisode(scheduler, key, (result) => results.push(result));
      return results;
    },
  };
}
