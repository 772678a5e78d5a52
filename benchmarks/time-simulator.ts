import { Hiku } from '../core/policies/hiku';
import { Random } from '../lib/random';
import { Episode } from '../simulator/episode';
import { loadScenario } from '../workloads/load-scenario';

/** Prints the simulator's speed under `hiku` on the paper's cluster, at the paper's rate of calls. */
const MEAN_GAP_MS = 250;
/** The JIT compiler needs the first two runs to settle. */
const CALLS = [100_000, 100_000, 100_000, 100_000, 1_000_000];

async function main(): Promise<void> {
  const cluster = await loadScenario('paper');
  const { functions } = cluster;
  const random = new Random('timing');
  for (const length of CALLS) {
    let atMs = 0;
    const arrivals = Array.from({ length }, () => {
      atMs -= MEAN_GAP_MS * Math.log(random.uniform());
      return { atMs, functionIndex: random.index(functions.length) };
    });
    const workload = { functions, arrivals };
    const startedMs = performance.now();
    await new Episode({ cluster, workload, policy: new Hiku(random), random }).run();
    const seconds = (performance.now() - startedMs) / 1000;
    console.log(
      `${length} calls in ${seconds.toFixed(2)} s: ${Math.round(length / seconds)} a second`,
    );
  }
}

void main();
