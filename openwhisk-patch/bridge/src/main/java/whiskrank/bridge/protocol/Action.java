package whiskrank.bridge.protocol;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.util.Objects;

/**
 * Everything that the agent is told about a call's action. It holds no API key, and no parameter
 * but the call's own deadline.
 */
public final class Action {
  private static final String STEM_CELL_NAME = "whisk.system/stem-cell:";

  public final String name;
  final String revision;
  public final String caller;
  public final int memoryMb;
  final long timeoutMs;
  public final int maxConcurrent;
  final boolean blackbox;

  /** Null if it is not known. */
  public final String kind;

  public final Wishes wishes;

  public Action(
      String name,
      String revision,
      String caller,
      int memoryMb,
      long timeoutMs,
      int maxConcurrent,
      boolean blackbox) {
    this(name, revision, caller, memoryMb, timeoutMs, maxConcurrent, blackbox, null, Wishes.NONE);
  }

  public Action(
      String name,
      String revision,
      String caller,
      int memoryMb,
      long timeoutMs,
      int maxConcurrent,
      boolean blackbox,
      String kind,
      Wishes wishes) {
    this.name = Objects.requireNonNull(name, "name");
    this.revision = Objects.requireNonNull(revision, "revision");
    this.caller = Objects.requireNonNull(caller, "caller");
    this.memoryMb = memoryMb;
    this.timeoutMs = timeoutMs;
    this.maxConcurrent = maxConcurrent;
    this.blackbox = blackbox;
    this.kind = kind;
    this.wishes = Objects.requireNonNull(wishes, "wishes");
  }

  /** Stands for the containers that run a runtime and have no action yet. */
  public static Action stemCell(String kind, int memoryMb) {
    return new Action(
        STEM_CELL_NAME + memoryMb, kind, "whisk.system", memoryMb, 1, 1, false, kind, Wishes.NONE);
  }

  static boolean namesStemCell(String name) {
    return name.startsWith(STEM_CELL_NAME);
  }

  static String containerKey(String caller, String name, String revision) {
    return caller + "\n" + name + "\n" + revision;
  }

  public boolean isStemCell() {
    return namesStemCell(name);
  }

  /** Equal for the actions that share containers. */
  public String containerKey() {
    return containerKey(caller, name, revision);
  }

  void writeTo(JsonWriter json) throws IOException {
    json.beginObject();
    json.name("name").value(name);
    json.name("revision").value(revision);
    json.name("caller").value(caller);
    json.name("memoryMb").value(memoryMb);
    json.name("timeoutMs").value(timeoutMs);
    json.name("maxConcurrent").value(maxConcurrent);
    json.name("blackbox").value(blackbox);
    if (kind != null) {
      json.name("kind").value(kind);
    }
    if (!wishes.isEmpty()) {
      wishes.writeTo(json.name("wishes"));
    }
    json.endObject();
  }
}
