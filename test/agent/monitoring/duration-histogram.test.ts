import { Histogram, Registry } from 'prom-client';
import { DurationHistogram } from '../../../agent/monitoring/duration-histogram';

function textOf(histogram) {
  const registry = new Registry();
  registry.registerMetric(histogram);
  return registry.metrics();
}

test("gives the text of the library's histogram", async () => {
  const [name, help, buckets] = ['wait_seconds', 'A wait.', [0.001, 0.5, 2]];
  const ours = new DurationHistogram(name, help, buckets);
  const theirs = new Histogram({ name, help, buckets, registers: [] });
  for (const durationMs of [0, 1, 1.5, 500, 1999, 60_000]) {
    ours.add(durationMs);
    theirs.observe(durationMs / 1000);
  }
  expect(await textOf(ours)).toBe(await textOf(theirs));
});
