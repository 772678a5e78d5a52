package whiskrank.bridge.protocol;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What a call asks of its placement; see docs/deadlines.md. */
public final class Wishes {
  public static final Wishes NONE = read(name -> null, name -> null);

  private static final String DEADLINE = "whiskrank-deadline-ms";
  private static final String QOS = "whiskrank-qos";
  private static final String REQUIRES = "invoker-resources";
  private static final String STRICT = "invoker-resources-strict-policy";
  private static final String PREFERS = "whiskrank-prefer";
  private static final String DATA_ZONE = "whiskrank-data-zone";
  private static final String PREPARE = "whiskrank-prepare";

  private static final long MAX_DEADLINE_MS = 86_400_000;
  private static final int MAX_PREFERENCES = 16;
  private static final int MAX_LABEL_LENGTH = 64;
  private static final int MAX_QUOTED_LENGTH = 200;

  /** At most one of these two is set. */
  final Long deadlineMs;

  final Integer deadlineFactor;
  final List<String> requires;
  final List<String> prefers;
  final String dataZone;

  /** Null leaves it to the keeper. */
  private final Boolean prepare;

  /** The names of what could not be read. */
  public final Set<String> ignored = new LinkedHashSet<>();

  /**
   * Each source gives null for a name that it lacks, and else a String, Number, Boolean, List or
   * any other object. Of the call's parameters, only its own deadline is asked for.
   */
  public static Wishes read(Function<String, Object> annotations, Function<String, Object> call) {
    return new Wishes(annotations, call);
  }

  private Wishes(Function<String, Object> annotations, Function<String, Object> call) {
    Long ownMs = take(call, DEADLINE, Wishes::milliseconds);
    Integer ownFactor = take(call, QOS, Wishes::factor);
    Long usualMs = take(annotations, DEADLINE, Wishes::milliseconds);
    Integer usualFactor = take(annotations, QOS, Wishes::factor);
    boolean hasOwn = ownMs != null || ownFactor != null;
    deadlineMs = hasOwn ? ownMs : usualMs;
    deadlineFactor = deadlineMs != null ? null : hasOwn ? ownFactor : usualFactor;

    boolean strict = !Boolean.FALSE.equals(take(annotations, STRICT, Wishes::flag));
    List<String> tags = take(annotations, REQUIRES, strict ? Wishes::strings : Wishes::labels);
    Set<String> wanted = new LinkedHashSet<>();
    List<String> stated = take(annotations, PREFERS, Wishes::labels);
    if (stated != null) {
      wanted.addAll(stated);
    }
    if (tags != null && !strict) {
      wanted.addAll(tags);
    }
    requires = tags != null && strict ? tags : List.of();
    prefers = List.copyOf(wanted);
    dataZone = take(annotations, DATA_ZONE, Wishes::label);
    Boolean allowed = take(annotations, PREPARE, Wishes::flag);
    // A mistyped refusal must not have the action's code run.
    prepare = ignored.contains(PREPARE) ? Boolean.FALSE : allowed;
  }

  public boolean forbidsPreparing() {
    return Boolean.FALSE.equals(prepare);
  }

  public boolean hasHardRule() {
    return !requires.isEmpty();
  }

  public boolean permits(Collection<String> invokerTags) {
    return invokerTags.containsAll(requires);
  }

  /** The error message for the caller when no invoker is permitted. */
  public String refusal() {
    String tags = String.join(", ", requires);
    return "No healthy invoker has every tag that this action's "
        + REQUIRES
        + " annotation requires: "
        + (tags.length() > MAX_QUOTED_LENGTH ? tags.substring(0, MAX_QUOTED_LENGTH) + "..." : tags);
  }

  /** Whether the call asks for anything that a call with no wishes might not get. */
  public boolean bearOnPlacement() {
    return deadlineMs != null
        || deadlineFactor != null
        || dataZone != null
        || !requires.isEmpty()
        || !prefers.isEmpty();
  }

  boolean isEmpty() {
    return !bearOnPlacement() && prepare == null && ignored.isEmpty();
  }

  void writeTo(JsonWriter json) throws IOException {
    json.beginObject();
    if (deadlineMs != null) {
      json.name("deadlineMs").value(deadlineMs);
    }
    if (deadlineFactor != null) {
      json.name("deadlineFactor").value(deadlineFactor);
    }
    if (dataZone != null) {
      json.name("dataZone").value(dataZone);
    }
    if (prepare != null) {
      json.name("prepare").value(prepare);
    }
    Json.writeUnlessEmpty(json, "requires", requires);
    Json.writeUnlessEmpty(json, "prefers", prefers);
    Json.writeUnlessEmpty(json, "ignored", ignored);
    json.endObject();
  }

  /** Each reader gives null for a value that it cannot use. */
  private <T> T take(Function<String, Object> source, String name, Function<Object, T> reader) {
    Object value = source.apply(name);
    T result = value == null ? null : reader.apply(value);
    if (value != null && result == null) {
      ignored.add(name);
    }
    return result;
  }

  /** A web action's query gives every parameter as text. */
  private static Long milliseconds(Object value) {
    if (value instanceof String && ((String) value).matches("\\d{1,9}")) {
      return milliseconds(Long.valueOf((String) value));
    }
    double number = value instanceof Number ? ((Number) value).doubleValue() : Double.NaN;
    return number >= 1 && number <= MAX_DEADLINE_MS ? Long.valueOf((long) number) : null;
  }

  private static Integer factor(Object value) {
    String name = label(value);
    return name == null
        ? null
        : Map.of("high", 2, "medium", 3, "low", 4).get(name.toLowerCase(Locale.ROOT));
  }

  private static Boolean flag(Object value) {
    return value instanceof Boolean ? (Boolean) value : null;
  }

  private static String label(Object value) {
    String text = value instanceof String ? (String) value : "";
    return !text.isEmpty() && text.length() <= MAX_LABEL_LENGTH ? text : null;
  }

  /** One label, or a short list of them. */
  private static List<String> labels(Object value) {
    List<String> all = strings(value instanceof String ? List.of(value) : value);
    boolean fits = all != null && all.size() <= MAX_PREFERENCES;
    return fits && all.stream().allMatch(text -> label(text) != null) ? all : null;
  }

  /**
   * The list has no cap, because ignoring a long one would waive a hard rule. It cannot bloat an
   * event, since a call that no invoker satisfies is never sent to the agent.
   */
  private static List<String> strings(Object value) {
    if (!(value instanceof List)) {
      return null;
    }
    Set<String> distinct = new LinkedHashSet<>();
    for (Object item : (List<?>) value) {
      if (!(item instanceof String)) {
        return null;
      }
      distinct.add((String) item);
    }
    return new ArrayList<>(distinct);
  }
}
