package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;

/**
 * Limits on waiting for the agent that do not blame it for a stall of this JVM.
 *
 * <p>In a paused or starved JVM the timer may run first, with a question not yet sent or the
 * agent's message unread in the socket. So the agent gets the time that it is still owed, and the
 * socket is read dry before a deadline expires. Without a stall this costs a round trip or two to
 * Redis. A silent Redis is no stall of ours, and gets only the grace.
 */
final class Deadlines {
  private final long graceNanos;
  private final long maxStallNanos;
  private final Counters counters;
  private final ScheduledExecutorService timer;
  private final Supplier<Inbox> inbox;

  /** The supplier gives null while Redis is disconnected. */
  Deadlines(
      Settings settings, Counters counters, ScheduledExecutorService timer, Supplier<Inbox> inbox) {
    this.graceNanos = MILLISECONDS.toNanos(settings.graceMs);
    this.maxStallNanos = MILLISECONDS.toNanos(settings.maxStallMs);
    this.counters = counters;
    this.timer = timer;
    this.inbox = inbox;
  }

  /** The expiry may race with itself and with cancellation, so it must check that it is due. */
  Deadline start(long delayNanos, Runnable expiry) {
    return start(delayNanos, () -> 0, expiry);
  }

  /**
   * The same, but the deadline is put off, by at most the allowed stall, while {@code owedNanos}
   * says that the agent has not had its full time.
   */
  Deadline start(long delayNanos, LongSupplier owedNanos, Runnable expiry) {
    Deadline deadline = new Deadline(owedNanos, expiry);
    deadline.schedule(delayNanos, () -> deadline.check(System.nanoTime() + maxStallNanos));
    return deadline;
  }

  /** One running limit. */
  final class Deadline {
    private final LongSupplier owedNanos;
    private final Runnable expiry;
    private volatile Future<?> nextCheck;
    private volatile boolean over;

    private Deadline(LongSupplier owedNanos, Runnable expiry) {
      this.owedNanos = owedNanos;
      this.expiry = expiry;
    }

    /** Also removes the timer's task, so that its queue holds only the waits that still go on. */
    void cancel() {
      over = true;
      if (nextCheck != null) {
        nextCheck.cancel(false);
      }
    }

    private void check(long giveUpAtNanos) {
      if (over) {
        return;
      }
      Inbox current = inbox.get();
      long leftNanos = giveUpAtNanos - System.nanoTime();
      if (current == null || leftNanos <= 0 || current.silentNanos() >= graceNanos) {
        expire();
        return;
      }
      long stillOwedNanos = owedNanos.getAsLong();
      boolean owed = stillOwedNanos > 0;
      long recheckNanos =
          Math.min(Math.min(graceNanos, leftNanos), owed ? stillOwedNanos : Long.MAX_VALUE);
      schedule(recheckNanos, () -> check(giveUpAtNanos));
      // While the agent is still owed time, the round trip serves only to reveal a silent Redis.
      current.afterBacklog(owed ? () -> {} : this::expire);
    }

    private void expire() {
      if (!over) {
        cancel();
        counters.guard(expiry);
      }
    }

    private void schedule(long delayNanos, Runnable step) {
      nextCheck = timer.schedule(() -> counters.guard(step), delayNanos, NANOSECONDS);
      if (over) {
        cancel();
      }
    }
  }
}
