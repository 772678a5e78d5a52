package whiskrank.bridge.redis;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static whiskrank.bridge.support.Fixtures.eventually;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Occurrence;

/** The bytes that the bridge leaves in Redis. */
class FullRedisTest extends BridgeHarness {
  private static final String STREAM = "whiskrank:events";
  private static final long MB = 1 << 20;

  @Test
  void aRollingRestartOfAThousandInvokersTakesLessThanAMegabyte() throws Exception {
    connect();
    List<Invoker> invokers = new ArrayList<>(thousandInvokers());
    bridge.invokersChanged(invokers);
    for (int id = 0; id < invokers.size(); id++) {
      for (String status : List.of("down", "unhealthy", "up")) {
        invokers.set(id, new Invoker(id, status, 2048, true, true));
        bridge.invokersChanged(invokers);
      }
    }

    awaitEvent(3002);
    assertThat(events("invoker-changes")).hasSize(3000);
    assertThat(streamBytes()).isLessThan(MB);
  }

  /** The snapshots come to 11 MB, behind small events that would mislead an estimate. */
  @ParameterizedTest
  @CsvSource({"0, 2, 2.2", "8mb, 64, 6"})
  void keepsTheStreamWithinItsSettingAndWithinRedis(String maxmemory, int settingMb, double boundMb)
      throws Exception {
    redis.start("--maxmemory", maxmemory);
    startBridge(redis.url(), "max-stream-mb=" + settingMb);
    awaitConnected(true);
    IntStream.range(0, 999).forEach(index -> bridge.invokersChanged(List.of()));
    bridge.invokersChanged(thousandInvokers());
    awaitEvent(1001);

    for (int seq = 1002; seq < 1152; seq++) {
      publish("{\"v\":1,\"type\":\"snapshot-request\"}");
      awaitEvent(seq);
      assertThat(streamBytes()).isLessThan((long) (boundMb * MB));
    }
    assertThat(streamBytes()).isGreaterThan(MB);
    assertThat(bridge.total(Occurrence.CONNECTION_LOSS)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"100, 80000", "1, 8000000"})
  void makesRoomInARedisThatIsFullOfEvents(int events, int bytes) throws Exception {
    redis.start();
    addEvents(events, bytes);
    try (Jedis client = redis.client()) {
      client.configSet("maxmemory", "7mb");
      assertThatThrownBy(() -> client.set("whiskrank:rollout", "")).hasMessageContaining("OOM");
    }
    startBridge(redis.url());
    awaitConnected(true);

    assertThat(events("snapshot")).hasSize(1);
    assertAgentDecides("a");
    assertThat(telemetry.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  @Test
  void makesRoomForTheOffSwitchWhileNoCallComes() throws Exception {
    connect();
    addEvents(100, 80_000);
    inRedis(client -> client.configSet("maxmemory", "7mb"));

    eventually(() -> assertThat(streamBytes()).isLessThan(6 * MB));
    inRedis(client -> client.set("whiskrank:rollout", "{\"v\":1,\"mode\":\"off\"}"));
    eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("is now off")));
  }

  private void addEvents(int events, int bytes) {
    String text = "{\"type\":\"old\",\"filler\":\"" + "x".repeat(bytes) + "\"}";
    try (Jedis client = redis.client()) {
      for (int event = 0; event < events; event++) {
        client.xadd(STREAM, StreamEntryID.NEW_ENTRY, Map.of("json", text));
      }
    }
  }

  private void awaitEvent(int seq) {
    try (Jedis client = redis.client()) {
      eventually(
          () ->
              assertThat(client.xrevrange(STREAM, "+", "-", 1).get(0).getFields().get("json"))
                  .contains("\"seq\":" + seq + ","));
    }
  }

  private long streamBytes() {
    return inRedis(client -> client.memoryUsage(STREAM, 0));
  }

  private static List<Invoker> thousandInvokers() {
    return IntStream.range(0, 1000)
        .mapToObj(id -> new Invoker(id, "up", 2048, true, true))
        .collect(toList());
  }
}
