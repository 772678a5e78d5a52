import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const EVENTS = ['instructions', 'cycles', 'cache-misses'] as const;
/** A count that is older than this many intervals is absent. */
const LIFETIME_INTERVALS = 2;

export interface HardwareCounts {
  readonly instructionsPerCycle: number | null;
  /** Of the last-level cache. */
  readonly cacheMissesPerSecond: number | null;
}

/** Follows the lines of `perf stat -x, -I`: seconds, count, unit, event, and more. */
export class PerfLines {
  private stamp = '';
  private counts = new Map<string, number>();
  private heardAtMs = -Infinity;

  constructor(private readonly intervalMs: number) {}

  /** False for a line that says that the event cannot be counted here. */
  add(line: string, nowMs: number): boolean {
    const [stamp = '', count = '', , name = ''] = line.split(',');
    // A CPU with two kinds of core has a line for each, as in `cpu_atom/cycles/`.
    const event = EVENTS.find((known) => name.split(/[/:]/).includes(known));
    if (!event || !/^\d+$/.test(count)) return count !== '<not supported>' || event !== 'cycles';
    if (stamp !== this.stamp) this.counts = new Map();
    this.stamp = stamp;
    this.heardAtMs = nowMs;
    this.counts.set(event, (this.counts.get(event) ?? 0) + Number(count));
    return true;
  }

  latest(nowMs: number): HardwareCounts {
    const isFresh = nowMs - this.heardAtMs <= LIFETIME_INTERVALS * this.intervalMs;
    const countOf = (event: (typeof EVENTS)[number]): number =>
      isFresh ? (this.counts.get(event) ?? NaN) : NaN;
    const orNull = (value: number): number | null => (Number.isFinite(value) ? value : null);
    return {
      instructionsPerCycle: orNull(countOf('instructions') / countOf('cycles')),
      cacheMissesPerSecond: orNull((1000 * countOf('cache-misses')) / this.intervalMs),
    };
  }
}

/**
 * Runs `perf` until `signal` is aborted. If it is missing, is not allowed or has no counters, the
 * counts are null.
 */
export function followPerf(
  intervalMs: number,
  cores: readonly number[] | undefined,
  signal: AbortSignal,
): () => HardwareCounts {
  const lines = new PerfLines(intervalMs);
  const where = cores ? ['--cpu', cores.join(',')] : ['--all-cpus'];
  const args = ['stat', ...where, '-x,', '-I', String(intervalMs), '-e', EVENTS.join(',')];
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  const perf = spawn('perf', args, { stdio: ['ignore', 'ignore', 'pipe'], env, signal });
  perf.on('error', () => undefined);
  createInterface({ input: perf.stderr }).on('line', (line) => {
    if (!lines.add(line, performance.now())) perf.kill();
  });
  return () => lines.latest(performance.now());
}
