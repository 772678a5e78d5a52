package whiskrank.bridge.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.RedisProxy;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/** The bridge against a Redis that fails. */
class OutageTest extends BridgeHarness {
  @Test
  void startsWithRedisDownAndSendsOnlyASnapshotWhenItComes() throws Exception {
    startBridge(redis.url());
    bridge.invokersChanged(List.of(new Invoker(5, "up", 2048, true, true)));
    for (String id : List.of("a", "b")) {
      Decision decision = verdict(ask(id));
      assertThat(decision.fallback()).hasValue(Fallback.DISCONNECTED);
      bridge.placed(decision, 5);
    }
    bridge.completed("a", Outcome.OK);
    eventually(() -> assertThat(telemetry.lines).isNotEmpty());
    redis.start();
    awaitConnected(true);

    assertThat(bridge.total(Occurrence.DROPPED_EVENT)).isEqualTo(4);
    assertThat(values(events(), "seq")).containsExactly("5");
    JsonObject snapshot = events("snapshot").get(0);
    assertThat(values(snapshot.getAsJsonArray("invokers"), "id")).containsExactly("5");
    assertThat(values(snapshot.getAsJsonArray("inFlight"), "callId")).containsExactly("b");
    assertThat(telemetry.lines).filteredOn(line -> line.contains("cannot use Redis")).hasSize(1);
    assertAgentDecides("c");
  }

  @Test
  void releasesWaitingCallsWhenRedisIsKilledAndResumesAfterItsRestart() throws Exception {
    connect();
    String epoch = values(events(), "epoch").get(0);
    CompletionStage<Decision> waiting = ask("a");
    awaitQuestion("a");
    redis.kill();

    Decision decision = verdict(waiting);
    assertThat(decision.fallback()).hasValue(Fallback.DISCONNECTED);
    bridge.placed(decision, 0);
    redis.start();
    awaitConnected(true);

    assertThat(values(events("snapshot"), "seq")).containsExactly("4");
    assertThat(values(events(), "epoch")).containsExactly(epoch);
    assertThat(bridge.total(Occurrence.CONNECTION_LOSS)).isOne();
    assertAgentDecides("b");
  }

  @Test
  void keepsItsDeadlineAndItsQueueCapWhileRedisIsFrozen() throws Exception {
    connect(
        "timeout-ms=50", "max-stall-ms=30000", "redis-silence-ms=600000", "max-queued-events=10");
    redis.freeze();
    Decision decision = verdict(ask("a"));
    assertThat(decision.fallback()).hasValue(Fallback.TIMEOUT);
    // The sender is now stuck behind that question, so this one is never sent.
    assertThat(verdict(ask("unsent")).fallback()).hasValue(Fallback.TIMEOUT);

    IntStream.range(0, 30).forEach(index -> bridge.invokersChanged(List.of()));
    bridge.placed(decision, 0);
    assertThat(verdict(ask("b")).fallback()).hasValue(Fallback.OVERLOADED);
    redis.thaw();

    eventually(() -> assertThat(events("snapshot")).hasSize(2));
    assertThat(events("placed")).isEmpty();
    assertThat(values(events("snapshot").get(1).getAsJsonArray("inFlight"), "callId"))
        .containsExactly("a");
  }

  @Test
  void givesUpOnAFrozenRedisAndReturnsWhenItThaws() throws Exception {
    connect();
    redis.freeze();
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.DISCONNECTED);

    redis.thaw();
    awaitConnected(true);
    assertAgentDecides("b");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void replacesAnyConnectionWhenItAloneGoesSilent(int connection) throws Exception {
    redis.start();
    try (RedisProxy proxy = new RedisProxy(redis.port)) {
      startBridge(proxy.url());
      awaitConnected(true);
      proxy.silence(connection);

      eventually(() -> assertThat(events("snapshot")).hasSize(2));
      awaitConnected(true);
      assertAgentDecides("a");
    }
  }

  @Test
  void abandonsAWriteThatBlocks() throws Exception {
    redis.start();
    try (RedisProxy proxy = new RedisProxy(redis.port)) {
      startBridge(proxy.url());
      awaitConnected(true);
      proxy.silence(0);
      // More than the sockets' buffers hold.
      Action huge = new Action("x".repeat(32_000_000), "1", "guest", 256, 1, 1, false);

      assertThat(verdict(bridge.decide("a", () -> huge, invoker -> true)).fallback())
          .hasValue(Fallback.DISCONNECTED);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void treatsAFullRedisAsAwayUntilItHasRoomOrIsFlushed(boolean flush) throws Exception {
    connect();
    try (Jedis client = redis.client()) {
      client.setrange("ballast", 16_000_000, "x");
      client.configSet("maxmemory", "8mb");
      // The deadline is longer than the test's patience, so these did not wait for it.
      for (String id : List.of("a", "b")) {
        Decision decision = verdict(ask(id));
        assertThat(decision.fallback()).hasValue(Fallback.DISCONNECTED);
        bridge.placed(decision, 0);
      }
      assertThat(bridge.total(Fallback.DISCONNECTED)).isEqualTo(2);
      eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("OOM")));

      assertThat(flush ? client.flushAll() : client.configSet("maxmemory", "0")).isEqualTo("OK");
    }
    awaitConnected(true);
    List<JsonObject> snapshots = events("snapshot");
    assertThat(values(snapshots.get(snapshots.size() - 1).getAsJsonArray("inFlight"), "callId"))
        .containsExactly("a", "b");
    assertAgentDecides("c");
  }

  @Test
  void logsInWithAPasswordThatItNeverLogs() throws Exception {
    redis.start("--requirepass", "s3@cret");
    startBridge(redis.url().replace("//", "//:s3%40cret@") + "/1");

    eventually(
        () ->
            assertThat(telemetry.lines)
                .containsExactly("INFO connected to Redis at 127.0.0.1:" + redis.port));
  }

  @Test
  void hidesThePasswordWhenRedisQuotesIt() throws Exception {
    redis.start("--rename-command", "AUTH", "");
    startBridge(redis.url().replace("//", "//:s3cret@"));

    eventually(
        () -> assertThat(telemetry.lines).anyMatch(line -> line.contains("unknown command")));
    assertThat(telemetry.lines).noneMatch(line -> line.contains("s3cret"));
  }
}
