package whiskrank.bridge.protocol;

import com.google.gson.JsonElement;

/** The windows of a live experiment, on Redis's clock. */
final class Experiment {
  /** The largest whole number that the agent's JSON reads exactly. */
  private static final long MAX_MS = (1L << 53) - 1;

  final long sinceMs;
  final long windowMs;

  Experiment(long sinceMs, long windowMs) {
    this.sinceMs = sinceMs;
    this.windowMs = windowMs;
  }

  /** Null if it is absent or malformed. */
  static Experiment parse(JsonElement json) {
    if (json == null || !json.isJsonObject()) {
      return null;
    }
    long sinceMs = Json.whole(json.getAsJsonObject().get("sinceMs"), MAX_MS);
    long windowMs = Json.whole(json.getAsJsonObject().get("windowMs"), MAX_MS);
    return sinceMs >= 0 && windowMs > 0 ? new Experiment(sinceMs, windowMs) : null;
  }

  /** Negative before the start. */
  long windowAt(long redisMs) {
    return Math.floorDiv(redisMs - sinceMs, windowMs);
  }

  /** The order is stock, model, model, stock, which cancels a steady drift in load. */
  boolean isModelWindowAt(long redisMs) {
    long phase = windowAt(redisMs) % 4;
    return phase == 1 || phase == 2;
  }
}
