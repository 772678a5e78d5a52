package whiskrank.bridge.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigValueType;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import whiskrank.bridge.protocol.Rollout;

/** The checked contents of {@code whisk.whiskrank}; reference.conf describes each setting. */
public final class Settings {
  private static final String ROOT = "whisk.whiskrank";

  public final RedisAddress redis;

  /** Null unless the URL starts with rediss. */
  public final Tls tls;

  /** In force until one is read from Redis. */
  public final Rollout rollout;

  public final String redisPrefix;
  public final int redisSilenceMs;
  public final int timeoutMs;
  public final int graceMs;
  public final int maxStallMs;
  public final int maxPendingCalls;
  public final int maxHoldMs;
  public final int maxHeld;
  public final int heartbeatTimeoutMs;
  public final int maxQueuedEvents;
  public final int maxStreamEvents;
  public final int maxStreamMb;
  public final int breakerTimeouts;
  public final int breakerProbeMs;
  public final int reportMs;

  private Settings(Reader reader) {
    redis = reader.address("redis-url");
    tls = reader.tls("redis-ca-file", redis != null && redis.tls);
    rollout = new Rollout(reader.mode("mode"), reader.names("namespaces"), null);
    redisPrefix = reader.word("redis-prefix");
    redisSilenceMs = reader.integer("redis-silence-ms", 100, 600_000);
    // With the longest stall, this stays under the 65 s after which the controller abandons a
    // request.
    timeoutMs = reader.integer("timeout-ms", 1, 30_000);
    graceMs = reader.integer("grace-ms", 0, 30_000);
    maxStallMs = reader.integer("max-stall-ms", 0, 30_000);
    maxPendingCalls = reader.integer("max-pending-calls", 1, 1_000_000);
    // Half of the 60 s that a blocking caller expects to wait at most.
    maxHoldMs = reader.integer("max-hold-ms", 0, 30_000);
    maxHeld = reader.integer("max-held", 0, 1_000_000);
    // At least two of the agent's heartbeats, which are 250 ms apart.
    heartbeatTimeoutMs = reader.integer("heartbeat-timeout-ms", 500, 30_000);
    maxQueuedEvents = reader.integer("max-queued-events", 1, 1_000_000);
    maxStreamEvents = reader.integer("max-stream-events", 100, 100_000_000);
    maxStreamMb = reader.integer("max-stream-mb", 1, 100_000);
    breakerTimeouts = reader.integer("breaker-timeouts", 1, 1_000_000);
    breakerProbeMs = reader.integer("breaker-probe-ms", 1, 600_000);
    reportMs = reader.integer("report-ms", 100, 3_600_000);
  }

  /**
   * Reads the settings from the controller's whole configuration.
   *
   * @throws InvalidSettingsException if any is unknown or has a bad value
   */
  public static Settings from(Config config) {
    Reader reader = new Reader(config.getConfig(ROOT));
    Settings settings = new Settings(reader);
    reader.finish();
    return settings;
  }

  /** Gathers the problems, so that one failed start reveals all of them. */
  private static final class Reader {
    private final Config config;
    private final Set<String> unreadKeys;
    private final List<String> problems = new ArrayList<>();

    Reader(Config config) {
      this.config = config;
      this.unreadKeys = new TreeSet<>(config.root().keySet());
    }

    int integer(String key, int min, int max) {
      String text = text(key);
      if (text.matches("\\d{1,9}")) {
        int value = Integer.parseInt(text);
        if (value >= min && value <= max) {
          return value;
        }
      }
      reject(key, "must be a whole number from " + min + " to " + max + ", not \"" + text + "\"");
      return min;
    }

    String word(String key) {
      String text = text(key);
      if (!text.matches("\\S+")) {
        reject(key, "must be text without spaces, not \"" + text + "\"");
      }
      return text;
    }

    RedisAddress address(String key) {
      String text = text(key);
      RedisAddress address = RedisAddress.parse(text).orElse(null);
      if (address == null) {
        String form = text.contains("sentinel") ? SentinelUrl.FORM : RedisAddress.FORM;
        reject(key, "must have the form " + form + ", with any password percent-encoded");
      }
      return address;
    }

    Tls tls(String key, boolean wanted) {
      String file = optionalText(key);
      if (file.isEmpty()) {
        return wanted ? Tls.trustingTheJvmsStore() : null;
      }
      if (!wanted) {
        reject(
            key,
            "must go with a rediss:// URL or a rediss+sentinel:// one, or nothing would be"
                + " encrypted");
        return null;
      }
      try {
        return Tls.trusting(Path.of(file));
      } catch (IOException | GeneralSecurityException | InvalidPathException unusable) {
        reject(key, "must name a readable file of PEM certificates, not \"" + file + "\"");
        return null;
      }
    }

    Rollout.Mode mode(String key) {
      String text = text(key);
      Rollout.Mode mode = Rollout.Mode.parse(text).orElse(null);
      if (mode == null || mode == Rollout.Mode.EXPERIMENT) {
        reject(key, "must be on, shadow or off, not \"" + text + "\"");
      }
      return mode;
    }

    /** Null if there are none. */
    Set<String> names(String key) {
      String text = optionalText(key);
      if (text.isEmpty()) {
        return null;
      }
      Set<String> names = new TreeSet<>();
      for (String name : text.split("\\s*,\\s*", -1)) {
        // wsk writes a namespace as /guest too.
        names.add(name.replaceFirst("^/", ""));
      }
      if (names.contains("_")) {
        reject(key, "must give each namespace's own name, since no caller is known as \"_\"");
      }
      if (names.stream().anyMatch(name -> name.isEmpty() || name.contains("/"))) {
        reject(key, "must be namespaces with commas between them, not \"" + text + "\"");
      }
      return names;
    }

    void finish() {
      unreadKeys.forEach(key -> problems.add(ROOT + "." + key + " is not a setting"));
      if (!problems.isEmpty()) {
        throw new InvalidSettingsException(String.join("; ", problems));
      }
    }

    /** Rejects a list or an object, which would otherwise be read as the empty default. */
    private String optionalText(String key) {
      ConfigValueType type = config.root().get(key).valueType();
      if (type == ConfigValueType.LIST || type == ConfigValueType.OBJECT) {
        reject(key, "must be text");
      }
      return text(key);
    }

    private String text(String key) {
      unreadKeys.remove(key);
      try {
        String text = config.getString(key).trim();
        // Compose passes an unset variable as an empty one.
        return text.isEmpty() ? defaults().getString(key) : text;
      } catch (ConfigException nullListOrObject) {
        return "";
      }
    }

    private static Config defaults() {
      return ConfigFactory.parseResources(Settings.class.getClassLoader(), "reference.conf")
          .getConfig(ROOT)
          .resolve(ConfigResolveOptions.noSystem());
    }

    private void reject(String key, String remedy) {
      String variable = "WHISKRANK_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
      problems.add(ROOT + "." + key + " (" + variable + ") " + remedy);
    }
  }
}
