package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.typesafe.config.Config;
import java.util.Set;
import whiskrank.bridge.settings.Settings;

/**
 * How long a blocking call can be held and still get its status 202. OpenWhisk begins to wait for
 * the result only once the call is in Kafka, but its HTTP server's timeouts run from the request. A
 * hold must therefore fit in the gap between the two.
 */
public final class BlockingHoldLimit {
  /** For handing the call to Kafka, and for writing the reply. */
  private static final int SENDING_MS = 500;

  private static final String RESULT_WAIT =
      "whisk.controller.activation.max-wait-for-blocking-activation";
  private static final Set<String> NO_TIMEOUT = Set.of("infinite", "off");

  private final long gapMs;

  /**
   * @param config the controller's whole configuration
   * @param httpServer the path of its HTTP server's settings
   */
  public BlockingHoldLimit(Config config, String httpServer, Settings settings) {
    Config server = config.getConfig(httpServer);
    long timeoutMs =
        Math.min(timeoutMs(server, "request-timeout"), timeoutMs(server, "idle-timeout"));
    // In a stalled controller, a hold ends up to `maxStallMs` after its limit.
    gapMs =
        timeoutMs
            - config.getDuration(RESULT_WAIT, MILLISECONDS)
            - settings.maxStallMs
            - SENDING_MS;
  }

  /** For a call whose request came this long ago. It is 0 if the call must not be held. */
  public long limitMs(long requestAgeMs) {
    // The age is read off the time of day, which can step back.
    return Math.max(0, gapMs - Math.max(0, requestAgeMs));
  }

  private static long timeoutMs(Config server, String key) {
    if (NO_TIMEOUT.contains(server.getString(key))) {
      return Long.MAX_VALUE;
    }
    long timeoutMs = server.getDuration(key, MILLISECONDS);
    return timeoutMs > 0 ? timeoutMs : Long.MAX_VALUE;
  }
}
