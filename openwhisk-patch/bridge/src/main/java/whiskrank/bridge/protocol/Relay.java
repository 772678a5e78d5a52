package whiskrank.bridge.protocol;

import com.google.gson.JsonObject;

/** A command to prepare a container, which a controller is to pass on with a call's identity. */
public final class Relay {
  /** Passes commands on for one action. */
  public interface Sender {
    void send(int invoker, String command);
  }

  public final int invoker;
  public final String containerKey;

  /** Only the invoker reads it. */
  public final String command;

  private Relay(int invoker, String containerKey, String command) {
    this.invoker = invoker;
    this.containerKey = containerKey;
    this.command = command;
  }

  /** Null if it is malformed. */
  static Relay parse(JsonObject json) {
    int invoker = (int) Json.whole(json.get("invoker"), Integer.MAX_VALUE);
    String command = Json.string(json.get("command"));
    JsonObject action = Json.object(json.get("action"));
    String caller = Json.string(action.get("caller"));
    String name = Json.string(action.get("name"));
    String revision = Json.string(action.get("revision"));
    if (invoker < 0 || command == null || caller == null || name == null || revision == null) {
      return null;
    }
    return new Relay(invoker, Action.containerKey(caller, name, revision), command);
  }
}
