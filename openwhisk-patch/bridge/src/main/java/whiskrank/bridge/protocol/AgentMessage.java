package whiskrank.bridge.protocol;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** A message from the agent, checked against docs/formats.md. */
public final class AgentMessage {
  public enum Kind {
    ANSWER,
    HOLD,
    GUARD,
    TAKEOVER,
    HEARTBEAT,
    SNAPSHOT_REQUEST,
    PREPARE,
    BAD
  }

  private static final int MAX_LENGTH = 65_536;
  private static final int MAX_STANDS_MS = 10_000;

  public final Kind kind;

  /**
   * Null if the message names no call. If a malformed message names one, that call falls back at
   * once.
   */
  public final String callId;

  public final List<Integer> ranked;

  /** For how long the first choice also holds for the action's next calls; usually 0. */
  public final int standsMs;

  /** Null unless the kind is PREPARE. */
  public final Relay relay;

  private AgentMessage(Kind kind, String callId, List<Integer> ranked) {
    this(kind, callId, ranked, 0, null);
  }

  private AgentMessage(Kind kind, String callId, List<Integer> ranked, int standsMs, Relay relay) {
    this.standsMs = standsMs;
    this.relay = relay;
    this.kind = kind;
    this.callId = callId;
    this.ranked = ranked;
  }

  public static AgentMessage parse(String text) {
    JsonObject json = Json.object(text, MAX_LENGTH);
    String callId = Json.string(json.get("callId"));
    if (index(json.get("v")) == Event.PROTOCOL_VERSION) {
      String type = Json.string(json.get("type"));
      if ("snapshot-request".equals(type)) {
        return new AgentMessage(Kind.SNAPSHOT_REQUEST, null, List.of());
      }
      if ("heartbeat".equals(type)) {
        return new AgentMessage(Kind.HEARTBEAT, null, List.of());
      }
      if ("takeover".equals(type)) {
        return new AgentMessage(Kind.TAKEOVER, null, List.of());
      }
      Relay relay = "prepare".equals(type) ? Relay.parse(json) : null;
      if (relay != null) {
        return new AgentMessage(Kind.PREPARE, null, List.of(), 0, relay);
      }
      List<Integer> ranked = indexes(json.get("ranked"));
      Boolean hold = Json.flag(json.get("hold"));
      Boolean guard = Json.flag(json.get("guard"));
      if ("answer".equals(type)
          && callId != null
          && ranked != null
          && hold != null
          && guard != null) {
        // An empty list declines the call, even if the answer asks for a hold.
        if (ranked.isEmpty()) {
          return new AgentMessage(guard ? Kind.GUARD : Kind.ANSWER, callId, ranked);
        }
        if (hold) {
          return new AgentMessage(Kind.HOLD, callId, ranked);
        }
        int standsMs = Math.max(0, Math.min(MAX_STANDS_MS, index(json.get("standsMs"))));
        return new AgentMessage(Kind.ANSWER, callId, ranked, standsMs, null);
      }
    }
    return new AgentMessage(Kind.BAD, callId, List.of());
  }

  private static int index(JsonElement json) {
    return (int) Json.whole(json, Integer.MAX_VALUE);
  }

  private static List<Integer> indexes(JsonElement json) {
    if (json == null || !json.isJsonArray()) {
      return null;
    }
    List<Integer> indexes = new ArrayList<>();
    for (JsonElement element : json.getAsJsonArray()) {
      indexes.add(index(element));
    }
    return indexes.contains(Json.NOT_WHOLE) ? null : indexes;
  }
}
