import { HOST_METRIC_NAMES, type HostSample } from '../../../core/protocol/host-sample';
import { LatestSample } from '../../../core/view/latest-sample';

function sampleOf(figure: number, more = {}) {
  const metrics = Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, figure]));
  const sizes = { intervalMs: figure, cores: figure, memoryTotalBytes: figure };
  const fixed = { v: 1, type: 'sample', invoker: 0, cpuPressure: null, missing: [] };
  return { ...fixed, ...sizes, metrics, ...more } as HostSample;
}

test('the kept sample equals the latest, and the earlier ones stay as they were', () => {
  const first = sampleOf(1);
  const full = sampleOf(2.5, {
    cpuPressure: 0.5,
    missing: ['disk_read'],
    version: '1',
    machine: { zone: 'a' },
    interference: { ioPressure: 0.1 },
  });
  const latest = new LatestSample();
  latest.record(first, 0);
  for (const sample of [full, sampleOf(3)]) {
    latest.record(sample, 0);
    expect(latest.freshAt(0)).toEqual(sample);
  }
  expect(first).toEqual(sampleOf(1));
});
