import { Random } from '../lib/random';
import type { Scenario } from './scenario';
import { withWarmUp } from './warm-up';
import type { Arrival, WorkloadSource } from './workload';

/** Calls at random times over the window, each of any function: a Poisson stream of fixed size. */
export function steadySource({ functions, traffic, tenants, warmUpMs }: Scenario): WorkloadSource {
  const passMs = traffic.windowMinutes * traffic.msPerMinute;
  return {
    description: 'synthetic, at a steady rate',
    synthetic: true,
    draw(seed, episode) {
      const random = new Random(seed, 'arrivals', episode);
      const drawPass = (): Arrival[] =>
        Array.from({ length: tenants * traffic.calls.max }, () => ({
          atMs: passMs * random.uniform(),
          functionIndex: random.index(functions.length),
        })).sort((a, b) => a.atMs - b.atMs);
      return withWarmUp({ functions, arrivals: drawPass() }, { warmUpMs, passMs }, drawPass);
    },
  };
}
