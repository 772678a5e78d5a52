package whiskrank.bridge.protocol;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What an idle container costs at each age, and when it is removed; see docs/formats.md. */
public final class KeepTerms {
  private static final int MAX_POINTS = 512;

  private final double[] agesMs;
  private final double[] costs;
  private final double lifetimeMs;
  private final double shiftMs;

  /** Pairs of ages. */
  private final double[][] runningMs;

  private KeepTerms(JsonObject json) {
    agesMs = numbers(json.get("agesMs"));
    costs = numbers(json.get("costs"));
    lifetimeMs = Json.number(json.get("lifetimeMs"));
    shiftMs = Json.number(json.get("shiftMs"));
    runningMs = spans(json.get("runningMs"));
  }

  /** Null if they are malformed. */
  static KeepTerms parse(JsonElement json) {
    KeepTerms terms = new KeepTerms(Json.object(json));
    double[] agesMs = terms.agesMs;
    boolean valid =
        agesMs.length > 0
            && agesMs.length == terms.costs.length
            && IntStream.range(1, agesMs.length).allMatch(at -> agesMs[at] > agesMs[at - 1])
            && !Double.isNaN(terms.lifetimeMs)
            && !Double.isNaN(terms.shiftMs)
            && Arrays.stream(terms.runningMs).allMatch(span -> span.length == 2);
    return valid ? terms : null;
  }

  public double costAt(long sinceUseMs) {
    double ageMs = sinceUseMs + shiftMs;
    int found = Arrays.binarySearch(agesMs, ageMs);
    int high = found >= 0 ? found : -found - 1;
    if (high == 0 || high == agesMs.length) {
      return costs[Math.max(0, high - 1)];
    }
    double share = (ageMs - agesMs[high - 1]) / (agesMs[high] - agesMs[high - 1]);
    return (1 - share) * costs[high - 1] + share * costs[high];
  }

  public boolean hasExpiredAt(long sinceUseMs) {
    return sinceUseMs + shiftMs >= lifetimeMs;
  }

  public boolean keepsRunningAt(long sinceUseMs) {
    double ageMs = sinceUseMs + shiftMs;
    return Arrays.stream(runningMs).anyMatch(span -> span[0] <= ageMs && ageMs <= span[1]);
  }

  /** Anything but a short list gives one empty span, which is not valid. */
  private static double[][] spans(JsonElement json) {
    if (Json.isAbsent(json)) {
      return new double[0][];
    }
    if (!json.isJsonArray() || json.getAsJsonArray().size() > MAX_POINTS) {
      return new double[1][0];
    }
    return json.getAsJsonArray().asList().stream().map(KeepTerms::numbers).toArray(double[][]::new);
  }

  /** Empty unless it is a short list of finite numbers. */
  private static double[] numbers(JsonElement json) {
    if (json == null || !json.isJsonArray() || json.getAsJsonArray().size() > MAX_POINTS) {
      return new double[0];
    }
    double[] numbers = json.getAsJsonArray().asList().stream().mapToDouble(Json::number).toArray();
    return Arrays.stream(numbers).anyMatch(Double::isNaN) ? new double[0] : numbers;
  }
}
