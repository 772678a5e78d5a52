package whiskrank.bridge.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;

import org.junit.jupiter.api.Test;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Occurrence;

class DrainsKeyTest extends BridgeHarness {
  private static final String KEY = "whiskrank:drains";
  private static final String SEVEN_DRAINED =
      "{\"v\":1,\"invokers\":[{\"id\":7,\"phase\":\"drained\",\"sinceMs\":0,\"untilMs\":0}]}";

  @Test
  void holdsFromTheFirstCallAndOutlastsABadKeyALostKeyAndRedis() throws Exception {
    redis.start();
    inRedis(client -> client.set(KEY, SEVEN_DRAINED));
    startBridge(redis.url());
    awaitConnected(true);
    assertThat(exchange("a", id -> true, answer("a", 7, 4)).invoker()).hasValue(4);

    inRedis(client -> client.set(KEY, "{"));
    eventually(() -> assertThat(bridge.total(Occurrence.BAD_DRAINS)).isOne());
    inRedis(client -> client.del(KEY));
    eventually(() -> assertThat(read(KEY)).isEqualTo(SEVEN_DRAINED));

    redis.kill();
    awaitConnected(false);
    assertThat(bridge.drains.isDrained(7)).isTrue();
  }

  @Test
  void placesCallsForAUserThatMayNotReadItAndSaysSo() throws Exception {
    redis.start();
    String[] keys = {"~whiskrank:events", "~whiskrank:rollout", "~whiskrank:controllers"};
    inRedis(client -> client.aclSetUser("plugin", "on", ">secret", "&*", "+@all"));
    inRedis(client -> client.aclSetUser("plugin", keys));
    startBridge(redis.url().replace("://", "://plugin:secret@"));
    awaitConnected(true);
    assertAgentDecides("a");
    assertThat(report()).doesNotContain("drains");

    inRedis(client -> client.aclSetUser("plugin", "~" + KEY));
    eventually(() -> assertThat(report()).contains("\"drains\":[]"));
  }

  private String read(String key) {
    return inRedis(client -> client.get(key));
  }

  private String report() {
    return inRedis(client -> client.hget("whiskrank:controllers", "0"));
  }
}
