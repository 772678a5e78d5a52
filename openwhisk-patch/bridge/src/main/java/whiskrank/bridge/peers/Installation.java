package whiskrank.bridge.peers;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Supplier;
import whiskrank.bridge.protocol.Event;
import whiskrank.bridge.protocol.Rollout;

/** What the plugin tells {@code whiskrank doctor} of itself and of its controller. */
public final class Installation {
  /** For a bridge that runs outside a controller. */
  public static final Installation NONE = new Installation("none", "none", null, null, () -> null);

  private static final Gson GSON = new Gson();
  private static final Properties BUILD = readBuild();

  public static final String VERSION = BUILD.getProperty("version");

  public final Supplier<String> clusterMark;

  private final String runningOn;
  private final String entitlementProvider;
  private final Integer invocationsPerMinute;
  private final Integer concurrentInvocations;

  /**
   * The throttles are the defaults for a namespace, or null if they are not known.
   *
   * @param runningOn the actor library and the Scala version, as in akka-2.12
   * @param clusterMark gives a text that only this cluster's controllers have, or null while it is
   *     not known; it may change now and then, and must not block
   */
  public Installation(
      String runningOn,
      String entitlementProvider,
      Integer invocationsPerMinute,
      Integer concurrentInvocations,
      Supplier<String> clusterMark) {
    this.clusterMark = Objects.requireNonNull(clusterMark, "clusterMark");
    this.runningOn = Objects.requireNonNull(runningOn, "runningOn");
    this.entitlementProvider = Objects.requireNonNull(entitlementProvider, "entitlementProvider");
    this.invocationsPerMinute = invocationsPerMinute;
    this.concurrentInvocations = concurrentInvocations;
  }

  /** Fits controllerReportSchema in core/protocol/reports.ts. */
  public JsonObject report(long atMs, Rollout rollout) {
    JsonObject json = new JsonObject();
    json.addProperty("v", Event.PROTOCOL_VERSION);
    json.addProperty("atMs", atMs);
    json.addProperty("version", VERSION);
    json.addProperty("builtFor", BUILD.getProperty("builtFor"));
    json.addProperty("runningOn", runningOn);
    json.addProperty("entitlementProvider", entitlementProvider);
    json.addProperty("invocationsPerMinute", invocationsPerMinute);
    json.addProperty("concurrentInvocations", concurrentInvocations);
    json.addProperty("mode", rollout.mode.label());
    json.add("namespaces", GSON.toJsonTree(rollout.namespaces));
    return json;
  }

  private static Properties readBuild() {
    try (InputStream file = Installation.class.getResourceAsStream("build.properties")) {
      Properties build = new Properties();
      build.load(file);
      return build;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
