/** Calls `step` once for each `gapMs` that passes, catching up after any delay, until it is stopped. */
export function pace(gapMs: number, step: (index: number) => void): () => void {
  const startedMs = performance.now();
  let steps = 0;
  const timer = setInterval(
    () => {
      const due = (performance.now() - startedMs) / gapMs;
      while (steps < due) step(steps++);
    },
    Math.max(1, gapMs),
  );
  return () => clearInterval(timer);
}
