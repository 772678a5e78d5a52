package whiskrank.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.hold;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/** The roll-out's key in a real Redis. */
class RolloutTest extends BridgeHarness {
  private static final String KEY = "whiskrank:rollout";
  private static final String OFF = "{\"v\":1,\"mode\":\"off\"}";
  private static final long HOUR_MS = 3_600_000;

  @Test
  void honoursOffFromItsFirstCallAndStillReportsCalls() throws Exception {
    redis.start();
    inRedis(client -> client.set(KEY, OFF));
    startBridge(redis.url());
    for (int call = 0; !bridge.isConnected(); call++) {
      assertThat(ask("early" + call)).isDone();
    }
    Decision decision = verdict(ask("a"));
    bridge.placed(decision, 0);
    bridge.completed("a", Outcome.OK);

    eventually(() -> assertThat(events("completed")).hasSize(1));
    assertThat(values(events("placed"), "fallback")).containsExactly("off");
    assertThat(events("arrived")).isEmpty();
  }

  @Test
  void startsInShadowForListedNamespacesUntilTheKeySaysOtherwise() throws Exception {
    connect("mode=shadow", "namespaces=\"team a, guest\"");
    Action unlisted = new Action("guest/hello", "1-a", "other", 256, 60_000, 1, false);
    assertThat(verdict(bridge.decide("unlisted", () -> unlisted, any -> true)).fallback())
        .hasValue(Fallback.NOT_ENROLLED);
    CompletionStage<Decision> shadowed = ask("a");
    assertThat(shadowed).isDone();
    assertThat(verdict(shadowed).fallback()).hasValue(Fallback.SHADOW);
    awaitQuestion("a");
    assertThat(values(events("arrived"), "shadow")).containsExactly("true");
    assertThat(inRedis(client -> client.get(KEY)) == null).as("nothing is written").isTrue();

    rollOut("{\"v\":1,\"mode\":\"on\",\"namespaces\":null,\"experiment\":null}");
    assertAgentDecides("b");
    assertThat(telemetry.lines).contains("INFO the roll-out is now on for all namespaces");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"v\":1,\"mode\":\"off\",\"namespaces\":[]} | OFF",
        "{\"v\":1,\"mode\":\"shadow\"} | SHADOW",
        "{\"v\":1,\"mode\":\"on\",\"namespaces\":[\"other\"]} | NOT_ENROLLED"
      })
  void placesHeldCallsAndRefusesLateHoldsOnASwitch(String text, Fallback reason) throws Exception {
    connect("max-hold-ms=30000", "heartbeat-timeout-ms=30000");
    CompletionStage<Decision> held = ask("held");
    CompletionStage<Decision> asked = ask("asked");
    publish(hold("held", 0));
    eventually(() -> assertThat(telemetry.heldCalls).isOne());

    rollOut(text);
    assertThat(held).isDone();
    publish(hold("asked", 0));
    assertThat(verdict(held).fallback()).hasValue(reason);
    assertThat(verdict(asked).fallback()).hasValue(reason);
  }

  @Test
  void alternatesByRedissClockAndNamesTheWindow() throws Exception {
    connect();
    long nowMs = inRedis(client -> Long.parseLong(client.time().get(0))) * 1000;
    for (int window = -3; window <= 5; window++) {
      long sinceMs = nowMs - window * HOUR_MS - HOUR_MS / 2;
      rollOut(
          "{\"v\":1,\"mode\":\"experiment\",\"experiment\":{\"sinceMs\":"
              + sinceMs
              + ",\"windowMs\":3600000}}");
      String id = "window" + window;
      boolean models = window == 1 || window == 2 || window == 5;
      Decision decision = models ? exchange(id, any -> true, answer(id, 0)) : verdict(ask(id));
      assertThat(decision.fallback().orElse(null)).isEqualTo(models ? null : Fallback.EXPERIMENT);

      bridge.placed(decision, 0);
      eventually(() -> assertThat(values(events("placed"), "callId")).contains(id));
      JsonObject named = events("placed").get(window + 3).getAsJsonObject("experiment");
      if (window < 0) {
        assertThat(named).isNull();
      } else {
        assertThat(named.get("window").getAsInt()).isEqualTo(window);
        assertThat(named.get("sinceMs").getAsLong()).isEqualTo(sinceMs);
      }
    }
  }

  @Test
  void restoresTheKeyAndSendsASnapshotAfterAFlush() throws Exception {
    connect();
    rollOut(OFF);
    eventually(
        () -> assertThat(this.<Long>inRedis(it -> it.hlen("whiskrank:controllers"))).isOne());
    inRedis(client -> client.flushAll());

    eventually(() -> assertThat(this.<String>inRedis(client -> client.get(KEY))).isEqualTo(OFF));
    eventually(() -> assertThat(events("snapshot")).hasSize(1));
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.OFF);
  }

  @Test
  void ignoresEachMalformedValueWithOneWarning() throws Exception {
    connect("report-ms=100");
    rollOut(OFF);
    AtomicInteger count = new AtomicInteger();
    for (String text :
        new String[] {
          "on",
          "{\"v\":2,\"mode\":\"on\"}",
          "{\"v\":1,\"mode\":\"ON\"}",
          "{\"v\":1,\"mode\":\"on\",\"namespaces\":\"guest\"}",
          "{\"v\":1,\"mode\":\"on\",\"namespaces\":[1]}",
          "{\"v\":1,\"mode\":\"experiment\",\"experiment\":{\"sinceMs\":0,\"windowMs\":0}}"
        }) {
      inRedis(client -> client.set(KEY, text));
      int expected = count.incrementAndGet();
      eventually(() -> assertThat(bridge.total(Occurrence.BAD_ROLLOUT)).isEqualTo(expected));
    }
    inRedis(client -> client.sadd("set", "off") + client.rename("set", KEY));
    int expected = count.incrementAndGet();
    eventually(() -> assertThat(bridge.total(Occurrence.BAD_ROLLOUT)).isEqualTo(expected));
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.OFF);
    Thread.sleep(600);

    assertThat(telemetry.lines).filteredOn(line -> line.startsWith("WARN")).hasSize(expected);
    assertThat(bridge.total(Occurrence.CONNECTION_LOSS)).isZero();
  }

  private void rollOut(String text) {
    long before = changes();
    inRedis(client -> client.set(KEY, text));
    eventually(() -> assertThat(changes()).isGreaterThan(before));
  }

  private long changes() {
    return telemetry.lines.stream().filter(line -> line.contains("roll-out is now")).count();
  }
}
