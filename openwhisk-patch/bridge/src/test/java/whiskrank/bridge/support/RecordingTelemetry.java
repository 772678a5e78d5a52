package whiskrank.bridge.support;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import whiskrank.bridge.telemetry.Counter;
import whiskrank.bridge.telemetry.Telemetry;

/** Keeps what a controller would log and emit. */
public final class RecordingTelemetry implements Telemetry {
  public final List<String> lines = new CopyOnWriteArrayList<>();
  public final Map<Counter, Long> totals = new ConcurrentHashMap<>();
  public volatile int heldCalls;

  @Override
  public void info(String message) {
    lines.add("INFO " + message);
  }

  @Override
  public void warn(String message) {
    lines.add("WARN " + message);
  }

  @Override
  public void heldCalls(int count) {
    heldCalls = count;
  }

  @Override
  public void count(Counter counter, long increase) {
    totals.merge(counter, increase, Long::sum);
  }
}
