package whiskrank.bridge.protocol;

import com.google.gson.JsonObject;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A command from the agent to an invoker, checked against docs/formats.md. */
public final class PoolCommand {
  public enum Type {
    KEEP,
    RELEASE,
    PREPARE,
    LIST
  }

  private static final int MAX_LENGTH = 65_536;
  private static final long MAX_WHOLE = (1L << 53) - 1;

  /** The agent would not read a report that repeated another. */
  private static final Set<String> REASONS =
      Set.of(
          "appointment",
          "next-step",
          "new-version",
          "new-invoker",
          "drain",
          "held-calls",
          "stem-cell",
          "rule");

  public static final PoolCommand LIST = new PoolCommand(Type.LIST, new JsonObject());

  public final Type type;
  public final long epoch;
  public final long atMs;
  public final long container;
  public final KeepTerms terms;
  public final String reason;
  public final double displacesAbove;
  public final boolean takesStemCell;
  public final long copies;

  /** Null unless it orders a stem cell. Any other container is for the call that comes with it. */
  public final Action stemCell;

  private PoolCommand(Type type, JsonObject json) {
    this.type = type;
    epoch = Json.whole(json.get("epoch"), MAX_WHOLE);
    atMs = Json.whole(json.get("atMs"), MAX_WHOLE);
    container = Json.whole(json.get("container"), MAX_WHOLE);
    terms = KeepTerms.parse(json.get("terms"));
    reason = Json.string(json.get("reason"));
    displacesAbove = Json.number(json.get("displacesAbove"));
    takesStemCell = Boolean.TRUE.equals(Json.flag(json.get("takesStemCell")));
    copies = Json.whole(json.get("copies"), Integer.MAX_VALUE);
    stemCell = stemCellIn(Json.object(json.get("action")));
  }

  /** Null if the text is malformed or of another version. */
  public static PoolCommand parse(String text) {
    JsonObject json = Json.object(text, MAX_LENGTH);
    String label = Json.string(json.get("type"));
    if (Json.whole(json.get("v"), Integer.MAX_VALUE) != Event.PROTOCOL_VERSION) {
      return null;
    }
    return Stream.of(Type.values())
        .filter(type -> type.name().toLowerCase(Locale.ROOT).equals(label))
        .map(type -> new PoolCommand(type, json))
        .filter(PoolCommand::isWhole)
        .findFirst()
        .orElse(null);
  }

  private boolean isWhole() {
    if (type == Type.LIST) {
      return true;
    }
    boolean hasOwnFields =
        type == Type.PREPARE
            ? reason != null
                && REASONS.contains(reason)
                && !Double.isNaN(displacesAbove)
                && copies > 0
            : container > 0;
    boolean needsTerms = type == Type.PREPARE || type == Type.KEEP;
    return epoch >= 0 && atMs >= 0 && hasOwnFields && (terms != null || !needsTerms);
  }

  private static Action stemCellIn(JsonObject action) {
    String name = Json.string(action.get("name"));
    String kind = Json.string(action.get("kind"));
    int memoryMb = (int) Json.whole(action.get("memoryMb"), Integer.MAX_VALUE);
    boolean isCell = name != null && Action.namesStemCell(name) && kind != null && memoryMb > 0;
    return isCell ? Action.stemCell(kind, memoryMb) : null;
  }
}
