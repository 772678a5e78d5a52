import { resolveScheduler } from '../adapters/policies/resolve-policy';
import { comparePolicies } from '../evaluation/comparison';
import { openSimulation } from '../evaluation/open-simulation';
import { BYTES_PER_MB } from '../lib/units';

const USAGE = 'usage: tsx benchmarks/time-simulator.ts POLICY [TRACE]';
/** Makes about 5 million calls in a day. */
const BUSY = [
  'warmUpMs=0',
  'service.functions=400',
  'service.rateFactor=7',
  'service.maxCallsPerMinute=280',
];
/** The first run lets the JIT compiler settle. */
const MINUTES = [144, 144, 1440];

/** Prints the speed and the memory of `evaluate` on a tenth of a day in `service`, and on a whole day. */
async function main([name, trace]: string[]): Promise<void> {
  if (!name) throw new Error(USAGE);
  const plan = { policies: [await resolveScheduler(name)], episodes: 1 };
  for (const minutes of MINUTES) {
    const overrides = [...BUSY, `service.minutes=${minutes}`];
    const { environment } = await openSimulation({
      scenario: 'service',
      trace,
      overrides,
      seed: 1,
    });
    const startedMs = performance.now();
    const { calls } = (await comparePolicies(environment, plan)).policies[0]!;
    const seconds = (performance.now() - startedMs) / 1000;
    const peakMb = (1024 * process.resourceUsage().maxRSS) / BYTES_PER_MB;
    console.log(
      `${calls} calls in ${seconds.toFixed(2)} s: ${Math.round(calls / seconds)} a second; ` +
        `at most ${Math.round(peakMb)} MB so far`,
    );
  }
}

void main(process.argv.slice(2));
