package whiskrank.standin;

import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import whiskrank.bridge.telemetry.Counter;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Telemetry;

/** Logs to the standard output, and shows the counters under the names that a controller gives. */
final class Metrics implements Telemetry {
  private final Map<Counter, Long> totals = new ConcurrentHashMap<>();

  @Override
  public void info(String message) {
    System.out.println("INFO " + message);
  }

  @Override
  public void warn(String message) {
    System.out.println("WARN " + message);
  }

  @Override
  public void count(Counter counter, long increase) {
    totals.merge(counter, increase, Long::sum);
  }

  String text(MadeUpInvokers invokers) {
    StringJoiner lines = new StringJoiner("\n");
    totals.forEach((counter, total) -> lines.add(name(counter) + " " + total));
    lines.add(gauge("activationsInflight", invokers.callsInFlight()));
    lines.add(gauge("memoryInflight", invokers.reservedMb()));
    return lines.toString();
  }

  private static String name(Counter counter) {
    return counter instanceof Fallback
        ? "counter_loadbalancer_whiskrankFallback_counter_total{reason=\"" + counter.label() + "\"}"
        : "counter_loadbalancer_whiskrank_counter_total{kind=\"" + counter.label() + "\"}";
  }

  private static String gauge(String name, int value) {
    return "gauge_loadbalancer_" + name + "_counter{controller_id=\"0\"} " + value;
  }
}
