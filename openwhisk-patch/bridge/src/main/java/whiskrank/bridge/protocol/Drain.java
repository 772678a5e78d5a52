package whiskrank.bridge.protocol;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An operator's order about one invoker; see "The drains' key" in docs/formats.md. */
public final class Drain {
  public enum Phase {
    /** It still takes calls, while the agent warms its actions elsewhere. */
    LEAVING,
    DRAINED,
    RETURNING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int MAX_LENGTH = 1 << 20;
  private static final long MAX_TIME_MS = 1L << 53;

  private final Phase phase;
  private final long sinceMs;
  private final long untilMs;

  /** The times are on Redis's clock. */
  public Drain(Phase phase, long sinceMs, long untilMs) {
    this.phase = phase;
    this.sinceMs = sinceMs;
    this.untilMs = untilMs;
  }

  /** The orders by invoker. Empty if the text is malformed or of another version. */
  public static Optional<Map<Integer, Drain>> parseAll(String text) {
    JsonObject json = Json.object(text, MAX_LENGTH);
    JsonElement entries = json.get("invokers");
    if (Json.whole(json.get("v"), Integer.MAX_VALUE) != Event.PROTOCOL_VERSION
        || entries == null
        || !entries.isJsonArray()) {
      return Optional.empty();
    }
    Map<Integer, Drain> drains = new HashMap<>();
    for (JsonElement element : entries.getAsJsonArray()) {
      JsonObject entry = Json.object(element);
      String label = Json.string(entry.get("phase"));
      Optional<Phase> phase =
          Stream.of(Phase.values()).filter(each -> each.label().equals(label)).findFirst();
      long id = Json.whole(entry.get("id"), Integer.MAX_VALUE);
      long sinceMs = Json.whole(entry.get("sinceMs"), MAX_TIME_MS);
      long untilMs = Json.whole(entry.get("untilMs"), MAX_TIME_MS);
      if (phase.isEmpty() || id < 0 || sinceMs < 0 || untilMs < 0) {
        return Optional.empty();
      }
      drains.put((int) id, new Drain(phase.get(), sinceMs, untilMs));
    }
    return Optional.of(drains);
  }

  /** Null once the invoker has returned. */
  public Phase phaseAt(long nowMs) {
    if (nowMs < untilMs) {
      return phase;
    }
    return phase == Phase.RETURNING ? null : Phase.DRAINED;
  }

  /** The share of all actions that OpenWhisk's own algorithm may send to the invoker. */
  public double openShareAt(long nowMs) {
    Phase current = phaseAt(nowMs);
    if (current == Phase.RETURNING) {
      return Math.max(0, nowMs - sinceMs) / (double) Math.max(1, untilMs - sinceMs);
    }
    return current == Phase.DRAINED ? 0 : 1;
  }
}
