package whiskrank.bridge.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static whiskrank.bridge.support.Fixtures.settings;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import whiskrank.bridge.support.Fixtures;

/** Node's tests read the same cases, so that both sides agree. */
class SentinelUrlTest {
  @ParameterizedTest
  @MethodSource("valid")
  void readsAUrl(JsonObject expected) {
    RedisAddress address = settings("redis-url=" + expected.get("url")).redis;
    RedisAddress primary = address.at("primary", 6379);
    boolean usesTls = expected.get("usesTls").getAsBoolean();

    assertThat(address).hasToString(expected.get("printed").getAsString());
    assertThat(primary.tls).isEqualTo(usesTls);
    assertThat(primary.database).isEqualTo(expected.get("database").getAsInt());
    assertThat(loginOf(primary)).isEqualTo(expected.get("redisLogin"));
    assertThat(address.sentinels)
        .allSatisfy(
            sentinel -> {
              assertThat(sentinel.tls).isEqualTo(usesTls);
              assertThat(sentinel.database).isZero();
              assertThat(loginOf(sentinel)).isEqualTo(expected.get("sentinelLogin"));
            });
  }

  @ParameterizedTest
  @MethodSource("invalid")
  void refusesABadUrlWithoutQuotingIt(JsonElement url) {
    assertThatThrownBy(() -> settings("redis-url=" + url))
        .isInstanceOf(InvalidSettingsException.class)
        .hasMessageContainingAll("WHISKRANK_REDIS_URL", "+sentinel://")
        .hasMessageNotContaining("secret");
  }

  static List<JsonElement> valid() throws IOException {
    return cases("valid");
  }

  static List<JsonElement> invalid() throws IOException {
    return cases("invalid");
  }

  private static List<JsonElement> cases(String kind) throws IOException {
    String text = Files.readString(Fixtures.REPOSITORY.resolve("test/vectors/sentinel-urls.json"));
    return JsonParser.parseString(text).getAsJsonObject().getAsJsonArray(kind).asList();
  }

  private static JsonObject loginOf(RedisAddress address) {
    JsonObject login = new JsonObject();
    if (address.user != null) {
      login.addProperty("username", address.user);
    }
    if (address.password != null) {
      login.addProperty("password", address.password);
    }
    return login;
  }
}
