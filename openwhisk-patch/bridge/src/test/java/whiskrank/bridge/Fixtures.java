package whiskrank.bridge;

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

/** Values and waits that the tests share. */
final class Fixtures {
  static final Path REPOSITORY = Path.of(System.getProperty("repository.root")).normalize();
  static final Action ACTION = new Action("guest/hello", "1-a", "guest", 256, 60_000, 1, false);

  static final String HEARTBEAT = "{\"v\":1,\"type\":\"heartbeat\"}";

  /** Ends a test that hangs. No test asserts that anything is fast. */
  static final Duration PATIENCE = Duration.ofSeconds(25);

  private Fixtures() {}

  /** The defaults, whatever the environment says, under overrides such as "timeout-ms=10". */
  static Settings settings(String... overrides) {
    Config config =
        ConfigFactory.parseString(String.join("\n", overrides)).atPath("whisk.whiskrank");
    return Settings.from(config.withFallback(reference(Map.of())));
  }

  static Config reference(Map<String, String> environment) {
    return ConfigFactory.parseResources("reference.conf")
        .withFallback(ConfigFactory.parseMap(environment))
        .resolve(ConfigResolveOptions.noSystem());
  }

  static String answer(String callId, int... ranked) {
    return String.format(
        "{\"v\":1,\"type\":\"answer\",\"callId\":\"%s\",\"ranked\":%s}",
        callId, Arrays.toString(ranked));
  }

  static String hold(String callId, int... ranked) {
    return answer(callId, ranked).replace("}", ",\"hold\":true}");
  }

  static Decision verdict(CompletionStage<Decision> decision) {
    return decision.toCompletableFuture().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await().atMost(PATIENCE).pollInterval(10, MILLISECONDS).untilAsserted(assertion);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
