package whiskrank.bridge.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.settings.Settings;

/** Values and waits that the tests share. */
public final class Fixtures {
  public static final Path REPOSITORY = Path.of(System.getProperty("repository.root")).normalize();
  public static final Action ACTION =
      new Action("guest/hello", "1-a", "guest", 256, 60_000, 1, false);

  public static final String HEARTBEAT = "{\"v\":1,\"type\":\"heartbeat\"}";

  /** Ends a test that hangs. No test asserts that anything is fast. */
  public static final Duration PATIENCE = Duration.ofSeconds(25);

  private Fixtures() {}

  /** The defaults, whatever the environment says, under overrides such as "timeout-ms=10". */
  public static Settings settings(String... overrides) {
    Config config =
        ConfigFactory.parseString(String.join("\n", overrides)).atPath("whisk.whiskrank");
    return Settings.from(config.withFallback(reference(Map.of())));
  }

  public static Config reference(Map<String, String> environment) {
    return ConfigFactory.parseResources("reference.conf")
        .withFallback(ConfigFactory.parseMap(environment))
        .resolve(ConfigResolveOptions.noSystem());
  }

  public static String answer(String callId, int... ranked) {
    return String.format(
        "{\"v\":1,\"type\":\"answer\",\"callId\":\"%s\",\"ranked\":%s}",
        callId, Arrays.toString(ranked));
  }

  public static String hold(String callId, int... ranked) {
    return answer(callId, ranked).replace("}", ",\"hold\":true}");
  }

  public static Decision verdict(CompletionStage<Decision> decision) {
    return decision.toCompletableFuture().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
  }

  public static void eventually(ThrowingRunnable assertion) {
    Awaitility.await().atMost(PATIENCE).pollInterval(10, MILLISECONDS).untilAsserted(assertion);
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
