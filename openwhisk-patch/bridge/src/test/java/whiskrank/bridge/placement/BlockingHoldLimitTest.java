package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingHoldLimitTest {
  private static final Config OPENWHISKS_DEFAULTS =
      ConfigFactory.parseString(
          "http { request-timeout = 65s, idle-timeout = 70s }\n"
              + "whisk.controller.activation.max-wait-for-blocking-activation = 60 seconds");

  @ParameterizedTest
  @CsvSource({"0, 3500", "1200, 2300", "9000, 0", "-9000, 3500"})
  void leavesTheRequestTimeForTheWholeWait(long requestAgeMs, long limitMs) {
    assertThat(limitWith("").limitMs(requestAgeMs)).isEqualTo(limitMs);
  }

  @ParameterizedTest
  @CsvSource({
    "http.request-timeout = 68s, 6500",
    "http.request-timeout = 2 minutes, 8500",
    "http.request-timeout = 60s, 0",
    "whisk.controller.activation.max-wait-for-blocking-activation = 30s, 33500"
  })
  void followsTheControllersSettings(String override, long limitMs) {
    assertThat(limitWith(override).limitMs(0)).isEqualTo(limitMs);
  }

  @ParameterizedTest
  @ValueSource(strings = {"infinite", "off", "0s"})
  void ignoresATimeoutThatIsOff(String value) {
    assertThat(limitWith("http.request-timeout = " + value).limitMs(0)).isEqualTo(8500);
  }

  @Test
  void allowsForTheLongestStall() {
    BlockingHoldLimit limit =
        new BlockingHoldLimit(OPENWHISKS_DEFAULTS, "http", settings("max-stall-ms=4000"));

    assertThat(limit.limitMs(0)).isEqualTo(500);
  }

  private static BlockingHoldLimit limitWith(String override) {
    Config config = ConfigFactory.parseString(override).withFallback(OPENWHISKS_DEFAULTS);
    return new BlockingHoldLimit(config, "http", settings());
  }
}
