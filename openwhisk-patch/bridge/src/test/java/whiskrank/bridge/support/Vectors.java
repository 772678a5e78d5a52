package whiskrank.bridge.support;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The vectors that the agent's tests use too. */
public final class Vectors {
  private static final JsonObject ALL = read();

  private Vectors() {}

  /** A copy of the object at that path, which a test may change. */
  public static JsonObject at(String... path) {
    JsonObject found = ALL;
    for (String name : path) {
      found = found.getAsJsonObject(name);
    }
    return found.deepCopy();
  }

  private static JsonObject read() {
    try {
      Path file = Fixtures.REPOSITORY.resolve("test/vectors/protocol.json");
      return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
