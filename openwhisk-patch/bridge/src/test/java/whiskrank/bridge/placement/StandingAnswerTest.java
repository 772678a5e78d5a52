package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Wishes;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

class StandingAnswerTest extends BridgeHarness {
  @BeforeEach
  void start() throws Exception {
    connect();
  }

  @Test
  void placesTheNextCallsWithoutAskingAndReportsThemLate() {
    grant(10_000, Outcome.OK);
    eventually(() -> assertThat(events("completed")).hasSize(1));
    for (String callId : new String[] {"a", "b"}) {
      Decision decision = verdict(ask(callId));
      assertThat(decision.invoker()).hasValue(3);
      bridge.placed(decision, 3);
      bridge.completed(callId, Outcome.OK);
    }

    eventually(() -> assertThat(events("completed")).hasSize(3));
    assertThat(values(events("arrived"), "callId")).containsExactly("first");
    JsonObject placed = events("placed").get(1);
    assertThat(placed.get("standing").getAsBoolean()).isTrue();
    assertThat(placed.get("fallback").isJsonNull()).isTrue();
    assertThat(placed.get("lateMs").getAsLong()).isPositive();
    assertThat(bridge.total(Occurrence.STANDING_ANSWER)).isEqualTo(2);
    assertThat(bridge.total(Occurrence.AGENT_DECISION)).isEqualTo(3);
  }

  @Test
  void endsWhenCallsOverlapAndTellsTheAgentAllBeforeItAsks() {
    grant(10_000, Outcome.OK);
    bridge.placed(verdict(ask("a")), 3);
    assertAsks(ask("b"), "b");
    assertThat(values(events(), "type")).endsWith("completed", "placed", "arrived");

    bridge.completed("a", Outcome.OK);
    assertAsks(ask("c"), "c");
  }

  @Test
  void endsAfterItsTime() throws InterruptedException {
    grant(1, Outcome.OK);
    Thread.sleep(5);
    assertAsks(ask("a"), "a");
  }

  @Test
  void endsWhenACallFails() {
    grant(10_000, Outcome.SYSTEM_ERROR);
    assertAsks(ask("a"), "a");
  }

  @Test
  void isNotFollowedToAnInvokerThatIsFull() {
    grant(10_000, Outcome.OK);
    assertAsks(bridge.decide("a", () -> ACTION, () -> null, 0, id -> true, id -> false), "a");
  }

  @Test
  void isNotFollowedToAnInvokerThatIsUnusable() {
    grant(10_000, Outcome.OK);
    assertAsks(bridge.decide("a", () -> ACTION, id -> id != 3), "a");
  }

  @Test
  void isNotForAnotherCallerOrACallWithADeadline() {
    grant(10_000, Outcome.OK);
    Action ofOther = new Action(ACTION.name, "1-a", "other", 256, 60_000, 1, false);
    assertAsks(bridge.decide("a", () -> ofOther, id -> true), "a");
    Wishes wishes = Wishes.read(name -> null, Map.<String, Object>of("whiskrank-qos", "low")::get);
    Action urgent = new Action(ACTION.name, "1-a", "guest", 256, 60_000, 1, false, null, wishes);
    assertAsks(bridge.decide("b", () -> urgent, id -> true), "b");
  }

  @Test
  void doesNotStandForARunnerUp() {
    bridge.placed(exchange("first", id -> id != 3, standing(10_000)), 5);
    bridge.completed("first", Outcome.OK);
    assertAsks(ask("a"), "a");
  }

  @Test
  void yieldsToTheOffSwitch() {
    grant(10_000, Outcome.OK);
    inRedis(client -> client.set("whiskrank:rollout", "{\"v\":1,\"mode\":\"off\"}"));
    eventually(
        () ->
            assertThat(inRedis(client -> client.hget("whiskrank:controllers", "0")).toString())
                .contains("\"off\""));
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.OFF);
  }

  private void grant(int standsMs, Outcome outcome) {
    bridge.placed(exchange("first", id -> true, standing(standsMs)), 3);
    bridge.completed("first", outcome);
  }

  private static String standing(int standsMs) {
    return answer("first", 3, 5).replace("}", ",\"standsMs\":" + standsMs + "}");
  }

  private void assertAsks(CompletionStage<Decision> decision, String callId) {
    awaitQuestion(callId);
    assertThat(decision.toCompletableFuture()).isNotDone();
  }
}
