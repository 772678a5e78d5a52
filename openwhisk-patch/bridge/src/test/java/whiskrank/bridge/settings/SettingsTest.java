package whiskrank.bridge.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static whiskrank.bridge.support.Fixtures.settings;

import com.typesafe.config.Config;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import whiskrank.bridge.support.Fixtures;

class SettingsTest {
  @Test
  void hasTheDocumentedDefaults() {
    Settings settings = settings();

    assertThat(settings.redis).hasToString("127.0.0.1:6379");
    assertThat(settings.redisPrefix).isEqualTo("whiskrank");
    assertThat(settings.timeoutMs).isEqualTo(50);
    assertThat(settings.maxHoldMs).isEqualTo(5000);
    assertThat(settings.maxHeld).isEqualTo(1000);
    assertThat(settings.heartbeatTimeoutMs).isEqualTo(1000);
    assertThat(settings.maxStreamEvents).isEqualTo(100_000);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void eachSettingHasAVariableThatItsErrorNames(String key) {
    String variable = "WHISKRANK_" + key.toUpperCase(Locale.ROOT).replace('-', '_');

    assertThatThrownBy(() -> Settings.from(Fixtures.reference(Map.of(variable, "a/ b"))))
        .isInstanceOf(InvalidSettingsException.class)
        .hasMessageStartingWith("whisk.whiskrank." + key + " (" + variable + ") must");
  }

  @Test
  void readsANumberFromItsVariable() {
    Config config = Fixtures.reference(Map.of("WHISKRANK_TIMEOUT_MS", "75"));

    assertThat(Settings.from(config).timeoutMs).isEqualTo(75);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "1.5", "50ms", "30001", "99999999999", "null", "[1]"})
  void refusesABadTimeout(String value) {
    assertThatThrownBy(() -> settings("timeout-ms=" + value))
        .isInstanceOf(InvalidSettingsException.class)
        .hasMessageContaining("from 1 to 30000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"max-hold-ms=30001", "heartbeat-timeout-ms=499"})
  void refusesALimitThatHoldingCannotWorkWith(String setting) {
    assertThatThrownBy(() -> settings(setting)).isInstanceOf(InvalidSettingsException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mode=experiment",
        "namespaces=[a]",
        "namespaces=\"a,_\"",
        "namespaces=\"/guest/hello\"",
        "namespaces=\"a,,b\"",
        "redis-url=\"rediss://cache\", redis-ca-file=missing.pem",
        "redis-url=\"rediss://cache\", redis-ca-file=pom.xml"
      })
  void refusesARolloutOrCaFileThatItCannotFollow(String setting) {
    assertThatThrownBy(() -> settings(setting)).isInstanceOf(InvalidSettingsException.class);
  }

  @Test
  void takesANamespaceAsWskWritesIt() {
    assertThat(settings("namespaces=\"/guest, staging\"").rollout.namespaces)
        .containsExactly("guest", "staging");
  }

  @Test
  void takesAnEmptyVariableAsUnset() {
    Config config = Fixtures.reference(Map.of("WHISKRANK_TIMEOUT_MS", ""));

    assertThat(Settings.from(config).timeoutMs).isEqualTo(50);
  }

  @Test
  void namesEveryProblemInOneMessage() {
    assertThatThrownBy(() -> settings("grace-ms=soon", "timeout-mS=5"))
        .hasMessage(
            "whisk.whiskrank.grace-ms (WHISKRANK_GRACE_MS) must be a whole number from 0 to 30000,"
                + " not \"soon\"; whisk.whiskrank.timeout-mS is not a setting");
  }

  @ParameterizedTest
  @CsvSource({
    "redis://cache,                     cache:6379,   0,    ,",
    "redis://my_redis:7000/2,           my_redis:7000, 2,   ,",
    "redis://[::1]:7000/,               [::1]:7000,   0,    ,",
    "redis://:p%40ss+%2F:x@cache,       cache:6379,   0,    , p@ss+/:x",
    "redis://ann:secret@cache,          cache:6379,   0, ann, secret"
  })
  void parsesAUrl(String url, String printed, int database, String user, String password) {
    RedisAddress address = settings("redis-url=\"" + url + "\"").redis;

    assertThat(address).hasToString(printed);
    assertThat(address.database).isEqualTo(database);
    assertThat(address.user).isEqualTo(user);
    assertThat(address.password).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://:secret@cache",
        "redisss://:secret@cache",
        "redis://secret@cache",
        "redis://:secret@cache:70000",
        "redis://:secret%zz@cache",
        "redis://:secret@"
      })
  void refusesABadUrlWithoutQuotingIt(String url) {
    assertThatThrownBy(() -> settings("redis-url=\"" + url + "\""))
        .isInstanceOf(InvalidSettingsException.class)
        .hasMessageContaining("WHISKRANK_REDIS_URL")
        .hasMessageNotContaining("secret");
  }

  static Set<String> keys() {
    return Fixtures.reference(Map.of()).getObject("whisk.whiskrank").keySet();
  }
}
