import { spawnSync } from 'node:child_process';
import { HOST_METRIC_NAMES, hostSampleSchema } from '../../core/protocol/host-sample';
import { CLI_ARGUMENTS } from '../support/cli';

function collector(...args: string[]) {
  return spawnSync(process.execPath, [...CLI_ARGUMENTS, 'collector', ...args], {
    env: { PATH: process.env.PATH, WHISKRANK_SAMPLE_INTERVAL_MS: '250' },
    encoding: 'utf8',
    timeout: 50_000,
  });
}

describe('whiskrank collector', () => {
  it('measures this machine with --once --json, without Redis', () => {
    const { status, stdout } = collector('--once', '--json');
    expect(status).toBe(0);
    const { metrics, missing } = hostSampleSchema.parse(JSON.parse(stdout));
    expect(Object.keys(metrics)).toEqual(HOST_METRIC_NAMES);
    expect(missing).not.toContain('cpu_user');
    expect(metrics.memory_free).toBeGreaterThan(0);
  });

  it('will not publish for an invoker that nobody named', () => {
    const { status, stderr } = collector();
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: WHISKRANK_INVOKER_ID: .*\n$/);
  });
});
