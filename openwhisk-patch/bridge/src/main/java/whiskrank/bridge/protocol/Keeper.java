package whiskrank.bridge.protocol;

import com.google.gson.JsonObject;
import java.util.Objects;

/** The keeper that is in force; see "The keeper's key" in docs/formats.md. */
public final class Keeper {
  private static final int MAX_LENGTH = 1024;

  public final String name;

  /** Whether its stem cells take the place of those in the manifest. */
  public final boolean makesStemCells;

  public Keeper(String name, boolean makesStemCells) {
    this.name = name;
    this.makesStemCells = makesStemCells;
  }

  /** Null if the text is malformed or of another version. */
  public static Keeper parse(String text) {
    JsonObject json = Json.object(text, MAX_LENGTH);
    String name = Json.string(json.get("name"));
    Boolean makesStemCells = Json.flag(json.get("makesStemCells"));
    // The name goes into the log.
    boolean valid =
        Json.whole(json.get("v"), Integer.MAX_VALUE) == Event.PROTOCOL_VERSION
            && name != null
            && name.matches("\\p{Graph}{1,256}")
            && makesStemCells != null;
    return valid ? new Keeper(name, makesStemCells) : null;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Keeper
        && name.equals(((Keeper) other).name)
        && makesStemCells == ((Keeper) other).makesStemCells;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, makesStemCells);
  }
}
