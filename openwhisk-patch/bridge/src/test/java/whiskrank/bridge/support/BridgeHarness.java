package whiskrank.bridge.support;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.settings;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.Bridge;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.settings.Settings;

/** A bridge and a real Redis for each test, which plays the agent by hand. */
public abstract class BridgeHarness {
  /** Longer than the tests' patience, so that only a test that shortens it sees a timeout. */
  private static final String NO_DEADLINE = "timeout-ms=30000";

  public final RecordingTelemetry telemetry = new RecordingTelemetry();
  @TempDir public Path folder;
  public RedisServer redis;
  public Bridge bridge;

  @BeforeEach
  void reserveRedis() throws IOException {
    redis = new RedisServer(folder);
  }

  @AfterEach
  void stopBridgeAndRedis() throws InterruptedException {
    if (bridge != null) {
      bridge.close();
    }
    redis.kill();
  }

  /** Starts Redis and a bridge, and waits until they are connected. */
  public void connect(String... overrides) throws Exception {
    redis.start();
    startBridge(redis.url(), overrides);
    awaitConnected(true);
  }

  public void startBridge(String url, String... overrides) throws InterruptedException {
    Settings settings =
        settings("redis-url=\"" + url + "\"", NO_DEADLINE, String.join("\n", overrides));
    bridge = Bridge.start(settings, "0", telemetry);
  }

  public void awaitConnected(boolean connected) {
    eventually(() -> assertThat(bridge.isConnected()).isEqualTo(connected));
  }

  public CompletionStage<Decision> ask(String callId) {
    return bridge.decide(callId, () -> ACTION, invoker -> true);
  }

  /** Asks, and answers with the message. */
  public Decision exchange(String callId, IntPredicate usable, String message) {
    CompletionStage<Decision> decision = bridge.decide(callId, () -> ACTION, usable);
    awaitQuestion(callId);
    publish(message);
    return verdict(decision);
  }

  public void assertAgentDecides(String callId) {
    assertThat(exchange(callId, invoker -> true, answer(callId, 7)).invoker()).hasValue(7);
  }

  public void awaitQuestion(String callId) {
    eventually(() -> assertThat(values(events("arrived"), "callId")).contains(callId));
  }

  public void publish(String message) {
    try (Jedis client = redis.client()) {
      assertThat(client.publish("whiskrank:answers:0", message)).isPositive();
    }
  }

  public List<JsonObject> events() {
    try (Jedis client = redis.client()) {
      return client.xrange("whiskrank:events", "-", "+").stream()
          .map(entry -> JsonParser.parseString(entry.getFields().get("json")).getAsJsonObject())
          .collect(toList());
    }
  }

  public List<JsonObject> events(String type) {
    return events().stream()
        .filter(event -> event.get("type").getAsString().equals(type))
        .collect(toList());
  }

  /** Runs commands on a connection of the test's own. */
  public <T> T inRedis(Function<Jedis, T> commands) {
    try (Jedis client = redis.client()) {
      return commands.apply(client);
    }
  }

  public static List<String> values(Iterable<? extends JsonElement> objects, String field) {
    List<String> values = new ArrayList<>();
    objects.forEach(object -> values.add(object.getAsJsonObject().get(field).getAsString()));
    return values;
  }
}
