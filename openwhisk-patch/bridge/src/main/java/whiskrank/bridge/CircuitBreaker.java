package whiskrank.bridge;

/**
 * Spares calls the wait for an agent that does not answer. While open, it lets one probe through
 * each period, and any answer in time closes it. A probe is a moment and not a state, so one that
 * gets lost cannot leave the breaker stuck.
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
    // One hiccup expires a whole burst, and is no better evidence than one expired call.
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
