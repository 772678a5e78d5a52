package whiskrank.bridge.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.hold;
import static whiskrank.bridge.support.Fixtures.settings;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.Bridge;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.RecordingTelemetry;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Telemetry;

/** Controller 0 is in service when a second bridge comes to its prefix. */
class SharedPrefixTest extends BridgeHarness {
  private final RecordingTelemetry secondLog = new RecordingTelemetry();
  private Bridge second;

  @BeforeEach
  void startFirst() throws Exception {
    redis.start();
    bridge = start("0", "ours", telemetry);
    eventually(() -> assertThat(report("0")).contains("ours"));
  }

  @AfterEach
  void stopSecond() {
    second.close();
  }

  @Test
  void twoClustersBothFallBackAndSaySoUntilOneLeaves() throws Exception {
    bridge.placed(exchange("running", invoker -> true, answer("running", 0)), 0);
    CompletionStage<Decision> held = ask("held");
    publish(hold("held", 0));
    second = start("1", "theirs", secondLog);

    assertThat(verdict(held).fallback()).isPresent();
    for (RecordingTelemetry log : List.of(telemetry, secondLog)) {
      eventually(
          () -> assertThat(log.lines).anyMatch(line -> line.contains("another OpenWhisk cluster")));
    }
    for (Bridge each : List.of(bridge, second)) {
      Decision decision = verdict(each.decide("a", () -> ACTION, invoker -> true));
      assertThat(decision.fallback()).hasValue(Fallback.SHARED_PREFIX);
      each.placed(decision, 0);
    }
    eventually(
        () ->
            assertThat(report("0"))
                .contains("\"rival\":{\"controller\":\"1\",\"cluster\":\"other\"}"));
    assertThat(values(events(), "controller")).containsOnly("0");
    assertThat(callsInLastEvent()).isEmpty();

    second.close();
    eventually(() -> assertThat(callsInLastEvent()).containsExactly("running", "a"));
    assertAgentDecides("b");
  }

  @Test
  void ofTwoWithOneIdInOneClusterTheNewerIsServed() throws Exception {
    second = bridge;
    bridge = start("0", "ours", secondLog);
    assertAgentDecides("a");

    eventually(
        () -> assertThat(telemetry.lines).anyMatch(line -> line.contains("a newer controller 0")));
    assertThat(verdict(second.decide("b", () -> ACTION, invoker -> true)).fallback())
        .hasValue(Fallback.SHARED_PREFIX);
    assertAgentDecides("c");
    assertThat(events("snapshot")).hasSize(2);
    assertThat(secondLog.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  @Test
  void aSecondControllerOfTheClusterIsServedBesideTheFirst() throws Exception {
    second = start("1", "ours", secondLog);
    String first = report("1");
    eventually(() -> assertThat(report("1")).isNotEqualTo(first));

    assertAgentDecides("a");
    assertThat(values(events("snapshot"), "controller")).containsExactly("0", "1");
    assertThat(telemetry.lines).noneMatch(line -> line.startsWith("WARN"));
    assertThat(secondLog.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  @Test
  void aClusterThatIsMadeAgainIsServedWithoutAWarning() throws Exception {
    second = bridge;
    second.close();
    bridge = start("0", "new", secondLog);

    eventually(() -> assertThat(events("snapshot")).hasSize(2));
    assertAgentDecides("a");
    assertThat(secondLog.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  private Bridge start(String id, String mark, Telemetry log) throws InterruptedException {
    Settings settings =
        settings(
            "redis-url=\"" + redis.url() + "\"",
            "timeout-ms=30000",
            "max-hold-ms=30000",
            "heartbeat-timeout-ms=30000",
            "report-ms=600000");
    Bridge started =
        Bridge.start(settings, id, new Installation("none", "none", null, null, () -> mark), log);
    eventually(() -> assertThat(started.isConnected()).isTrue());
    return started;
  }

  private String report(String id) {
    return inRedis(client -> client.hget("whiskrank:controllers", id));
  }

  private List<String> callsInLastEvent() {
    List<JsonObject> events = events();
    return values(events.get(events.size() - 1).getAsJsonArray("inFlight"), "callId");
  }
}
