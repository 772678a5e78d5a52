package whiskrank.bridge.protocol;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import whiskrank.bridge.telemetry.Fallback;

/** Which calls the agent may decide; see "The roll-out's key" in docs/formats.md. */
public final class Rollout {
  public enum Mode {
    ON,
    OFF,
    SHADOW,
    EXPERIMENT;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<Mode> parse(String label) {
      return Stream.of(values()).filter(mode -> mode.label().equals(label)).findFirst();
    }
  }

  private static final int MAX_LENGTH = 4 << 20;

  public final Mode mode;

  /** The enrolled namespaces, or null for all of them. */
  public final Set<String> namespaces;

  /** Null unless the mode is experiment. */
  private final Experiment experiment;

  public Rollout(Mode mode, Set<String> namespaces, Experiment experiment) {
    this.mode = mode;
    this.namespaces = namespaces;
    this.experiment = mode == Mode.EXPERIMENT ? experiment : null;
  }

  /** Empty if the text is malformed or of another version. */
  public static Optional<Rollout> parse(String text) {
    JsonObject json = Json.object(text, MAX_LENGTH);
    Mode mode = Mode.parse(Json.string(json.get("mode"))).orElse(null);
    Set<String> namespaces = names(json.get("namespaces"));
    Experiment experiment = Experiment.parse(json.get("experiment"));
    boolean valid =
        Json.whole(json.get("v"), Integer.MAX_VALUE) == Event.PROTOCOL_VERSION
            && mode != null
            && (namespaces != null || Json.isAbsent(json.get("namespaces")))
            && (experiment != null || mode != Mode.EXPERIMENT);
    return valid ? Optional.of(new Rollout(mode, namespaces, experiment)) : Optional.empty();
  }

  /**
   * Why the call is OpenWhisk's to place, or null if it is the agent's. It goes by the call's
   * arrival, so the end of a window does not cut short a hold that belongs to it.
   */
  public Fallback exclusion(Call call) {
    if (mode == Mode.OFF) {
      return Fallback.OFF;
    }
    if (!enrolls(call)) {
      return Fallback.NOT_ENROLLED;
    }
    if (mode == Mode.SHADOW) {
      return Fallback.SHADOW;
    }
    boolean asks = experiment == null || experiment.isModelWindowAt(call.arrivedAtRedisMs);
    return asks ? null : Fallback.EXPERIMENT;
  }

  /** The experiment that the call takes part in, or null. */
  public Experiment experimentOf(Call call) {
    boolean begun = experiment != null && call.arrivedAtRedisMs >= experiment.sinceMs;
    return begun && enrolls(call) ? experiment : null;
  }

  public boolean placesNoCall() {
    return mode == Mode.OFF || mode == Mode.SHADOW;
  }

  public boolean asksAboutEveryCall() {
    return mode == Mode.ON && namespaces == null;
  }

  /** For the log. It leaves the names out, which may be many and are anyone's text. */
  @Override
  public String toString() {
    return mode.label()
        + (namespaces == null ? " for all namespaces" : " for " + namespaces.size() + " listed")
        + (experiment == null ? "" : ", in windows of " + experiment.windowMs + " ms");
  }

  private boolean enrolls(Call call) {
    return namespaces == null || namespaces.contains(call.action.caller);
  }

  /** Null unless it is a list of strings. */
  private static Set<String> names(JsonElement json) {
    if (json == null || !json.isJsonArray()) {
      return null;
    }
    Set<String> names = new HashSet<>();
    json.getAsJsonArray().forEach(name -> names.add(Json.string(name)));
    return names.contains(null) ? null : names;
  }
}
