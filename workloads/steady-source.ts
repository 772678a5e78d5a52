import { Random } from '../lib/random';
import type { Scenario } from './scenario';
import type { WorkloadSource } from './workload';

/** Calls at random times over the window, each of any function: a Poisson stream of fixed size. */
export function steadySource({ functions, traffic, tenants }: Scenario): WorkloadSource {
  const durationMs = traffic.windowMinutes * traffic.msPerMinute;
  return {
    description: 'synthetic, at a steady rate',
    synthetic: true,
    draw(seed, episode) {
      const random = new Random(seed, 'arrivals', episode);
      const arrivals = Array.from({ length: tenants * traffic.calls.max }, () => {
        return {
          atMs: durationMs * random.uniform(),
          functionIndex: random.index(functions.length),
        };
      });
      return { functions, arrivals: arrivals.sort((a, b) => a.atMs - b.atMs) };
    },
  };
}
