package whiskrank.bridge.protocol;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;

/** Reads what others have written to Redis, without Gson's conversions between types. */
public final class Json {
  static final int NOT_WHOLE = -1;

  private static final Gson GSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  private Json() {}

  /** Anything but an object of at most that length reads as an empty one. */
  public static JsonObject object(String text, int maxLength) {
    try {
      JsonElement json = text.length() > maxLength ? null : GSON.fromJson(text, JsonElement.class);
      return json != null && json.isJsonObject() ? json.getAsJsonObject() : new JsonObject();
    } catch (JsonParseException malformed) {
      return new JsonObject();
    }
  }

  static boolean isAbsent(JsonElement json) {
    return json == null || json.isJsonNull();
  }

  /** Null if it is not a string. */
  public static String string(JsonElement json) {
    boolean isString =
        json != null && json.isJsonPrimitive() && json.getAsJsonPrimitive().isString();
    return isString ? json.getAsString() : null;
  }

  /** False if it is absent, and null if it is not a boolean. */
  static Boolean flag(JsonElement json) {
    if (json == null) {
      return false;
    }
    boolean isBoolean = json.isJsonPrimitive() && json.getAsJsonPrimitive().isBoolean();
    return isBoolean ? Boolean.valueOf(json.getAsBoolean()) : null;
  }

  /** A whole number from 0 to the maximum, or {@link #NOT_WHOLE}. */
  public static long whole(JsonElement json, long max) {
    if (json == null || !json.isJsonPrimitive() || !json.getAsJsonPrimitive().isNumber()) {
      return NOT_WHOLE;
    }
    double value = json.getAsDouble();
    return value >= 0 && value <= max && value == (long) value ? (long) value : NOT_WHOLE;
  }
}
