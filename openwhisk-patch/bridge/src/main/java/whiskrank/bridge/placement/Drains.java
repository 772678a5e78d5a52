package whiskrank.bridge.placement;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import whiskrank.bridge.protocol.Drain;
import whiskrank.bridge.protocol.Invoker;

/**
 * The invokers that the operator is taking out or bringing back. The controller keeps calls from
 * them by itself, so a drain holds without the agent and, once read, without Redis.
 */
public final class Drains {
  private static final Gson GSON = new Gson();

  /** An odd number with well-mixed bits, which spreads hashes that are close together. */
  private static final int SCATTER = 0x9E3779B1;

  private final InvokerTracker tracker;
  private final Outbox outbox;
  private final LongSupplier redisNowMs;
  private volatile Map<Integer, Drain> orders = Map.of();
  private volatile Map<Integer, Drain.Phase> phases = Map.of();

  public Drains(InvokerTracker tracker, Outbox outbox, LongSupplier redisNowMs) {
    this.tracker = tracker;
    this.outbox = outbox;
    this.redisNowMs = redisNowMs;
  }

  public void order(Map<Integer, Drain> next) {
    orders = next;
    advance();
  }

  /** Moves each invoker on to its present phase. Call it a few times a second. */
  public synchronized void advance() {
    long nowMs = redisNowMs.getAsLong();
    Map<Integer, Drain.Phase> next = new TreeMap<>();
    orders.forEach(
        (id, drain) -> {
          Drain.Phase phase = drain.phaseAt(nowMs);
          if (phase != null) {
            next.put(id, phase);
          }
        });
    if (!next.equals(phases)) {
      phases = next;
      tracker.markDrains(next);
    }
  }

  public boolean isEmpty() {
    return phases.isEmpty();
  }

  public boolean concerns(int invoker) {
    return phases.containsKey(invoker);
  }

  public boolean isDrained(int invoker) {
    return phases.get(invoker) == Drain.Phase.DRAINED;
  }

  /**
   * Whether OpenWhisk's own algorithm may send an action there. The actions come back to a
   * returning invoker one after another, since each starts cold.
   */
  public boolean isOpenTo(int invoker, int actionHash) {
    Drain drain = orders.get(invoker);
    double turn = Integer.toUnsignedLong(actionHash * SCATTER) / 0x1p32;
    return drain == null || turn < drain.openShareAt(redisNowMs.getAsLong());
  }

  /** Fits drainReportSchema in core/protocol/drains.ts. */
  public JsonArray report() {
    Map<Integer, Drain.Phase> current = phases;
    JsonArray report = new JsonArray();
    Map<Integer, Integer> calls = current.isEmpty() ? Map.of() : outbox.countCallsByInvoker();
    current.forEach(
        (id, phase) -> {
          Invoker invoker = tracker.listed(id);
          JsonObject json = new JsonObject();
          json.addProperty("id", id);
          json.addProperty("phase", phase.label());
          json.addProperty("status", invoker == null ? null : invoker.status);
          json.addProperty("isReady", tracker.isReady(id));
          json.addProperty("callsInFlight", calls.getOrDefault(id, 0));
          json.add("onlyFor", GSON.toJsonTree(tracker.rolesOfOnly(id)));
          report.add(json);
        });
    return report;
  }
}
