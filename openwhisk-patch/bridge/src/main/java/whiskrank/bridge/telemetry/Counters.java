package whiskrank.bridge.telemetry;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;

/** Totals since the start, cheap to raise from any thread. */
public final class Counters {
  static final List<Counter> ALL = all();

  private final Map<Counter, LongAdder> totals = new HashMap<>();
  private final AtomicReference<Throwable> unreportedError = new AtomicReference<>();

  public Counters() {
    ALL.forEach(counter -> totals.put(counter, new LongAdder()));
  }

  public void add(Counter counter, long amount) {
    totals.get(counter).add(amount);
  }

  public void increment(Counter counter) {
    add(counter, 1);
  }

  public long total(Counter counter) {
    return totals.get(counter).sum();
  }

  /** Counts every error, and keeps the first of each reporting period for the log. */
  public void recordError(Throwable error) {
    unreportedError.compareAndSet(null, error);
    increment(Occurrence.INTERNAL_ERROR);
  }

  /** Returns null if there has been no error since the last call. */
  Throwable takeError() {
    return unreportedError.getAndSet(null);
  }

  /** Runs a step whose failure must not reach the controller or end a thread. */
  public void guard(Runnable step) {
    try {
      step.run();
    } catch (Throwable error) {
      recordError(error);
    }
  }

  private static List<Counter> all() {
    List<Counter> all = new ArrayList<>(List.of(Fallback.values()));
    all.addAll(List.of(Occurrence.values()));
    return List.copyOf(all);
  }
}
