import type { Arrival, Workload } from './workload';

/**
 * Puts a warm-up before the workload's own calls. `drawPass` gives further traffic of the same kind
 * that lasts `passMs`, and is called as often as the warm-up needs.
 */
export function withWarmUp(
  workload: Workload,
  { warmUpMs, passMs }: { warmUpMs: number; passMs: number },
  drawPass: () => readonly Arrival[],
): Workload {
  if (warmUpMs === 0) return workload;
  const from = (startMs: number, arrivals: readonly Arrival[]): Arrival[] =>
    arrivals.map((arrival) => ({ ...arrival, atMs: startMs + arrival.atMs }));
  const passes = Math.ceil(warmUpMs / passMs);
  const earlier = Array.from({ length: passes }, (_, pass) =>
    from(warmUpMs - (passes - pass) * passMs, drawPass()),
  );
  const played = earlier.flat().filter(({ atMs }) => atMs >= 0 && atMs < warmUpMs);
  return { ...workload, warmUpMs, arrivals: [...played, ...from(warmUpMs, workload.arrivals)] };
}
