package whiskrank.bridge.placement;

/**
 * Spares calls the wait for an agent that does not answer. While open, it lets one call through
 * each period as a probe, and any answer in time closes it. It has no half-open state, so a probe
 * that gets lost cannot leave it stuck.
 */
final class CircuitBreaker {
  private final int timeoutsToOpen;
  private final long probePeriodNanos;

  private int timeoutsInARow;
  private long lastTimeoutAtNanos;
  private long nextProbeAtNanos;
  private boolean takenOver;
  private long takenOverAtNanos;

  CircuitBreaker(int timeoutsToOpen, long probePeriodNanos) {
    this.timeoutsToOpen = timeoutsToOpen;
    this.probePeriodNanos = probePeriodNanos;
  }

  synchronized boolean permits(long nowNanos) {
    if (timeoutsInARow < timeoutsToOpen) {
      return true;
    }
    if (nowNanos - nextProbeAtNanos < 0) {
      return false;
    }
    nextProbeAtNanos = nowNanos + probePeriodNanos;
    return true;
  }

  synchronized void recordTimeout(long askedAtNanos, long nowNanos) {
    // A question that the last agent left unanswered says nothing of its successor.
    if (takenOver && askedAtNanos - takenOverAtNanos < 0) {
      return;
    }
    // One short stall of the agent expires a whole burst of calls, so count only one of them.
    if (timeoutsInARow > 0 && askedAtNanos - lastTimeoutAtNanos < 0) {
      return;
    }
    timeoutsInARow = Math.min(timeoutsInARow + 1, timeoutsToOpen);
    lastTimeoutAtNanos = nowNanos;
    nextProbeAtNanos = nowNanos + probePeriodNanos;
  }

  synchronized void recordTakeover(long nowNanos) {
    takenOver = true;
    takenOverAtNanos = nowNanos;
    close();
  }

  synchronized void close() {
    timeoutsInARow = 0;
  }
}
