const TICK_MS = 10;
/** Timers are this late on an idle machine too. */
const JITTER_MS = 5;

/** Records when this machine did not run the test although it was due. Times are `performance.now()`. */
export class Stalls {
  private readonly stalls: { fromMs: number; toMs: number }[] = [];
  private lastTickMs = performance.now();
  private readonly timer = setInterval(() => this.tick(), TICK_MS);

  withinMs(fromMs: number, toMs: number): number {
    let totalMs = 0;
    for (const stall of this.stalls) {
      totalMs += Math.max(0, Math.min(toMs, stall.toMs) - Math.max(fromMs, stall.fromMs));
    }
    return totalMs;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    const [fromMs, toMs] = [this.lastTickMs + TICK_MS + JITTER_MS, performance.now()];
    if (toMs > fromMs) this.stalls.push({ fromMs, toMs });
    this.lastTickMs = toMs;
  }
}
