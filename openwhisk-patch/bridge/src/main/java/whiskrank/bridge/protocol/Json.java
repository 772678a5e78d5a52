package whiskrank.bridge.protocol;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;

/** Writes objects, and reads what others have written without Gson's conversions between types. */
public final class Json {
  static final int NOT_WHOLE = -1;

  private static final Gson GSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  interface Fields {
    void writeTo(JsonWriter json) throws IOException;
  }

  private Json() {}

  /** The object that has these fields. */
  static String text(Fields fields) {
    StringWriter text = new StringWriter(512);
    try (JsonWriter json = new JsonWriter(text)) {
      fields.writeTo(json.beginObject());
      json.endObject();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return text.toString();
  }

  static void writeUnlessEmpty(JsonWriter json, String name, Collection<String> texts)
      throws IOException {
    if (!texts.isEmpty()) {
      json.name(name).beginArray();
      for (String text : texts) {
        json.value(text);
      }
      json.endArray();
    }
  }

  /** Anything else reads as an empty object. */
  static JsonObject object(JsonElement json) {
    return json != null && json.isJsonObject() ? json.getAsJsonObject() : new JsonObject();
  }

  /** NaN unless it is a finite number. */
  static double number(JsonElement json) {
    boolean isNumber =
        json != null && json.isJsonPrimitive() && json.getAsJsonPrimitive().isNumber();
    return isNumber && Double.isFinite(json.getAsDouble()) ? json.getAsDouble() : Double.NaN;
  }

  /** Anything but an object of at most that length reads as an empty one. */
  public static JsonObject object(String text, int maxLength) {
    try {
      return object(text.length() > maxLength ? null : GSON.fromJson(text, JsonElement.class));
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
    double value = number(json);
    return value >= 0 && value <= max && value == (long) value ? (long) value : NOT_WHOLE;
  }
}
