package whiskrank.bridge;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import java.util.ArrayList;
import java.util.List;

/** A message from the agent, checked against docs/protocol.md. */
final class AgentMessage {
  enum Kind {
    ANSWER,
    HOLD,
    HEARTBEAT,
    SNAPSHOT_REQUEST,
    BAD
  }

  private static final int MAX_LENGTH = 65_536;
  private static final int NOT_AN_INDEX = -1;
  private static final Gson GSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  final Kind kind;

  /** Null if it names no call. A bad message that names one spares that call its wait. */
  final String callId;

  final List<Integer> ranked;

  private AgentMessage(Kind kind, String callId, List<Integer> ranked) {
    this.kind = kind;
    this.callId = callId;
    this.ranked = ranked;
  }

  static AgentMessage parse(String text) {
    JsonObject json = object(text);
    String callId = string(json.get("callId"));
    if (index(json.get("v")) == Event.PROTOCOL_VERSION) {
      String type = string(json.get("type"));
      if ("snapshot-request".equals(type)) {
        return new AgentMessage(Kind.SNAPSHOT_REQUEST, null, List.of());
      }
      if ("heartbeat".equals(type)) {
        return new AgentMessage(Kind.HEARTBEAT, null, List.of());
      }
      List<Integer> ranked = indexes(json.get("ranked"));
      Boolean hold = flag(json.get("hold"));
      if ("answer".equals(type) && callId != null && ranked != null && hold != null) {
        // An empty list declines the call, whatever else the answer says.
        Kind kind = hold && !ranked.isEmpty() ? Kind.HOLD : Kind.ANSWER;
        return new AgentMessage(kind, callId, ranked);
      }
    }
    return new AgentMessage(Kind.BAD, callId, List.of());
  }

  /** Anything but an object reads as an empty one, which is a bad message. */
  private static JsonObject object(String text) {
    try {
      JsonElement json = text.length() > MAX_LENGTH ? null : GSON.fromJson(text, JsonElement.class);
      return json != null && json.isJsonObject() ? json.getAsJsonObject() : new JsonObject();
    } catch (JsonParseException malformed) {
      return new JsonObject();
    }
  }

  private static String string(JsonElement json) {
    boolean isString =
        json != null && json.isJsonPrimitive() && json.getAsJsonPrimitive().isString();
    return isString ? json.getAsString() : null;
  }

  /** False if it is absent, and null if it is not a boolean. */
  private static Boolean flag(JsonElement json) {
    if (json == null) {
      return false;
    }
    boolean isBoolean = json.isJsonPrimitive() && json.getAsJsonPrimitive().isBoolean();
    return isBoolean ? Boolean.valueOf(json.getAsBoolean()) : null;
  }

  private static int index(JsonElement json) {
    if (json == null || !json.isJsonPrimitive() || !json.getAsJsonPrimitive().isNumber()) {
      return NOT_AN_INDEX;
    }
    double value = json.getAsDouble();
    return value >= 0 && value == (int) value ? (int) value : NOT_AN_INDEX;
  }

  private static List<Integer> indexes(JsonElement json) {
    if (json == null || !json.isJsonArray()) {
      return null;
    }
    List<Integer> indexes = new ArrayList<>();
    for (JsonElement element : json.getAsJsonArray()) {
      indexes.add(index(element));
    }
    return indexes.contains(NOT_AN_INDEX) ? null : indexes;
  }
}
