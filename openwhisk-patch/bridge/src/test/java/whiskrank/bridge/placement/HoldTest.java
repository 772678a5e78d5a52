package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.HEARTBEAT;
import static whiskrank.bridge.support.Fixtures.PATIENCE;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.hold;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/** Held calls, against a real Redis. */
class HoldTest extends BridgeHarness {
  @Test
  void holdsPastTheDeadlineUntilTheReleaseAndReportsTheWholeWait() throws Exception {
    connectPatiently("timeout-ms=1500");
    CompletableFuture<Decision> held = askAndHold("a");
    Thread.sleep(1700);
    assertThat(held).isNotDone();
    publish(answer("a", 3));
    Decision decision = verdict(held);
    bridge.placed(decision, 3);

    assertThat(decision.invoker()).hasValue(3);
    assertThat(decision.wasHeld()).isTrue();
    assertThat(values(events("arrived"), "holdWithinMs")).containsExactly("30000");
    eventually(() -> assertThat(events("placed")).hasSize(1));
    assertThat(events("placed").get(0).get("waitedMs").getAsLong()).isGreaterThanOrEqualTo(1700);
    assertThat(bridge.total(Occurrence.AGENT_DECISION)).isOne();
  }

  @ParameterizedTest
  @CsvSource({"[], DECLINED", "[4], NO_USABLE_INVOKER", "[-1], BAD_ANSWER"})
  void fallsBackOnAReleaseOfNoUse(String ranked, Fallback reason) throws Exception {
    connectPatiently();
    CompletableFuture<Decision> held = askAndHold("a");
    publish(answer("a").replace("[]", ranked));

    assertThat(verdict(held).fallback()).hasValue(reason);
  }

  @Test
  void ignoresHoldsAndReleasesOfADecidedCall() throws Exception {
    connectPatiently();
    CompletableFuture<Decision> held = askAndHold("a");
    List.of(hold("a", 1), answer("a", 2), answer("a", 3), hold("a", 5)).forEach(this::publish);
    awaitMessagesRead();

    assertThat(verdict(held).invoker()).hasValue(2);
    assertThat(bridge.total(Occurrence.HOLD)).isOne();
    assertThat(bridge.total(Occurrence.LATE_ANSWER)).isEqualTo(2);
  }

  @Test
  void endsAHoldAtItsLimitHoweverOftenItIsRepeated() throws Exception {
    connectPatiently("max-hold-ms=1500");
    CompletableFuture<Decision> held = askAndHold("a");
    repeatUntilDone(hold("a", 0), held);
    bridge.placed(verdict(held), 1);

    eventually(
        () -> assertThat(values(events("placed"), "fallback")).containsExactly("hold-expired"));
    assertThat(events("placed").get(0).get("waitedMs").getAsLong()).isGreaterThanOrEqualTo(1500);
    assertThat(bridge.total(Occurrence.HOLD)).isOne();
  }

  @Test
  void endsAHoldAtTheCallsOwnLimitAndTellsTheAgent() throws Exception {
    connectPatiently();
    CompletableFuture<Decision> held =
        bridge
            .decide("a", () -> ACTION, () -> null, 1500, any -> true, any -> true)
            .toCompletableFuture();
    repeatUntilDone(hold("a", 0), held);

    assertThat(verdict(held).fallback()).hasValue(Fallback.HOLD_EXPIRED);
    assertThat(values(events("arrived"), "holdWithinMs")).containsExactly("1500");
  }

  @ParameterizedTest
  @ValueSource(strings = {"max-hold-ms=0", "max-held=0"})
  void placesByTheRankingWhenHoldingIsOff(String setting) throws Exception {
    connectPatiently(setting);
    Decision decision = exchange("a", invoker -> invoker != 4, hold("a", 4, 2));

    assertThat(decision.invoker()).hasValue(2);
    assertThat(decision.wasHeld()).isFalse();
    assertThat(values(events("arrived"), "holdWithinMs")).containsExactly("0");
    assertThat(bridge.total(Occurrence.HOLD_REFUSED)).isOne();
  }

  @Test
  void placesByTheRankingWhenTheLimitPassedBeforeTheHoldCame() throws Exception {
    connectPatiently("max-hold-ms=1");
    CompletableFuture<Decision> decision = ask("a").toCompletableFuture();
    Thread.sleep(5);
    publish(hold("a", 2));

    assertThat(verdict(decision).invoker()).hasValue(2);
    assertThat(bridge.total(Occurrence.HOLD_REFUSED)).isOne();
  }

  @Test
  void capsTheHeldCallsAndKeepsItsWordToThoseThatArrivedAtTheCap() throws Exception {
    connectPatiently("max-held=1");
    CompletableFuture<Decision> overtaken = ask("overtaken").toCompletableFuture();
    askAndHold("a");
    CompletableFuture<Decision> atTheCap = ask("at-the-cap").toCompletableFuture();
    awaitQuestion("at-the-cap");
    List.of(hold("overtaken", 1), answer("a", 0), hold("at-the-cap", 2)).forEach(this::publish);

    assertThat(verdict(overtaken).invoker()).hasValue(1);
    assertThat(verdict(atTheCap).invoker()).hasValue(2);
    assertThat(bridge.total(Occurrence.HOLD_REFUSED)).isEqualTo(2);
    askAndHold("b");
    assertThat(values(events("arrived"), "holdWithinMs"))
        .containsExactly("30000", "30000", "0", "30000");
  }

  @Test
  void keepsRoomForOtherNamespacesAndGivesPlacesBack() throws Exception {
    connectPatiently("max-held=3");
    CompletableFuture<Decision> first = askAndHold("a");
    askAndHold("b");
    assertThat(exchange("too-many", invoker -> true, hold("too-many", 2)).invoker()).hasValue(2);
    Action ofOther = new Action("guest/hello", "1-a", "other", 256, 60_000, 1, false);
    CompletableFuture<Decision> other = askAndHold("other", ofOther);
    List.of(answer("a", 0), answer("other", 0)).forEach(this::publish);
    List.of(first, other).forEach(decision -> assertThat(verdict(decision).wasHeld()).isTrue());
    askAndHold("c");

    assertThat(values(events("arrived"), "holdWithinMs"))
        .containsExactly("30000", "30000", "0", "30000", "30000");
  }

  @Test
  void heldCallsLeaveRoomForQuestions() throws Exception {
    connectPatiently("max-pending-calls=1");
    askAndHold("a");
    askAndHold("b");

    assertAgentDecides("c");
  }

  @Test
  void refusesASecondQuestionAboutAHeldCall() throws Exception {
    connectPatiently();
    CompletableFuture<Decision> held = askAndHold("a");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.PLUGIN_ERROR);

    publish(answer("a", 0));
    assertThat(verdict(held).invoker()).hasValue(0);
  }

  @Test
  void aHoldClosesTheBreaker() throws Exception {
    connectPatiently("timeout-ms=1500", "breaker-timeouts=2", "breaker-probe-ms=600000");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.TIMEOUT);
    askAndHold("b");
    assertThat(verdict(ask("c")).fallback()).hasValue(Fallback.TIMEOUT);

    assertAgentDecides("d");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void heartbeatsOrHoldsKeepACallHeld(boolean byHeartbeat) throws Exception {
    connectPatiently("heartbeat-timeout-ms=1500", "max-hold-ms=3000");
    CompletableFuture<Decision> held = askAndHold("a");
    repeatUntilDone(byHeartbeat ? HEARTBEAT : hold("a", 0), held);

    assertThat(verdict(held).fallback()).hasValue(Fallback.HOLD_EXPIRED);
  }

  @Test
  void placesAllOldestFirstWhenTheHeartbeatStopsAndHoldsAgainLater() throws Exception {
    connectPatiently("heartbeat-timeout-ms=1500");
    List<String> order = new CopyOnWriteArrayList<>();
    for (String id : List.of("c", "a", "b")) {
      ask(id).thenAccept(decision -> order.add(id + " " + decision.counter().label()));
    }
    List.of(hold("b", 0), hold("c", 0), hold("a", 0), HEARTBEAT).forEach(this::publish);

    eventually(
        () ->
            assertThat(order)
                .containsExactly("c agent-silent", "a agent-silent", "b agent-silent"));
    assertThat(verdict(askAndHold("d")).fallback()).hasValue(Fallback.AGENT_SILENT);
  }

  /** A restarted agent answers new calls, and knows nothing of those that its predecessor held. */
  @Test
  void ordinaryAnswersAreNoSignOfLife() throws Exception {
    connectPatiently("heartbeat-timeout-ms=500");
    CompletableFuture<Decision> held = askAndHold("a");
    AtomicInteger calls = new AtomicInteger();
    eventually(
        () -> {
          assertAgentDecides("c" + calls.incrementAndGet());
          assertThat(held).isDone();
        });

    assertThat(verdict(held).fallback()).hasValue(Fallback.AGENT_SILENT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"max-hold-ms=1500", "heartbeat-timeout-ms=1500"})
  void usesAReleaseThatSatInTheSocketWhileALimitPassed(String limit) throws Exception {
    connectPatiently(limit, "max-stall-ms=30000", "redis-silence-ms=60000");
    CompletableFuture<Decision> held = askAndHold("a");
    CompletableFuture<Void> resume = stallTheReader();
    publish(answer("a", 3));
    Thread.sleep(1700);
    resume.complete(null);

    assertThat(verdict(held).invoker()).hasValue(3);
  }

  @Test
  void countsAHeartbeatThatSatInTheSocket() throws Exception {
    connectPatiently("heartbeat-timeout-ms=1500", "max-stall-ms=30000", "redis-silence-ms=60000");
    CompletableFuture<Long> decidedAtNanos = askAndHold("a").thenApply(any -> System.nanoTime());
    CompletableFuture<Void> resume = stallTheReader();
    publish(HEARTBEAT);
    Thread.sleep(1700);
    long resumedAtNanos = System.nanoTime();
    resume.complete(null);

    assertThat(decidedAtNanos.get(PATIENCE.toSeconds(), SECONDS) - resumedAtNanos)
        .isGreaterThanOrEqualTo(MILLISECONDS.toNanos(1500));
  }

  @Test
  void keepsItsLimitWhileRedisIsFrozen() throws Exception {
    connectPatiently("max-hold-ms=1500", "max-stall-ms=30000", "redis-silence-ms=600000");
    CompletableFuture<Decision> held = askAndHold("a");
    redis.freeze();

    assertThat(verdict(held).fallback()).hasValue(Fallback.HOLD_EXPIRED);
  }

  @Test
  void placesHeldCallsWhenRedisIsLostAndHoldsAgainWhenItIsBack() throws Exception {
    connectPatiently();
    CompletableFuture<Decision> held = askAndHold("a");
    redis.kill();
    assertThat(verdict(held).fallback()).hasValue(Fallback.DISCONNECTED);

    redis.start();
    awaitConnected(true);
    assertThat(askAndHold("b")).isNotDone();
  }

  @Test
  void hasDecidedEveryHeldCallOnceItIsClosed() throws Exception {
    connectPatiently();
    List<CompletableFuture<Decision>> held = List.of(askAndHold("a"), askAndHold("b"));
    bridge.close();

    assertThat(held)
        .allMatch(CompletableFuture::isDone)
        .allSatisfy(call -> assertThat(verdict(call).fallback()).hasValue(Fallback.DISCONNECTED));
  }

  /** Only a test that shortens a limit sees it reached. */
  private void connectPatiently(String... overrides) throws Exception {
    connect("max-hold-ms=30000", "heartbeat-timeout-ms=30000", String.join("\n", overrides));
  }

  private CompletableFuture<Decision> askAndHold(String callId) {
    return askAndHold(callId, ACTION);
  }

  /** Invoker 4 is not usable. */
  private CompletableFuture<Decision> askAndHold(String callId, Action action) {
    long holdsBefore = bridge.total(Occurrence.HOLD);
    CompletableFuture<Decision> decision =
        bridge.decide(callId, () -> action, invoker -> invoker != 4).toCompletableFuture();
    awaitQuestion(callId);
    publish(hold(callId, 0));
    eventually(() -> assertThat(bridge.total(Occurrence.HOLD)).isEqualTo(holdsBefore + 1));
    return decision;
  }

  private void repeatUntilDone(String message, CompletableFuture<Decision> decision) {
    eventually(
        () -> {
          publish(message);
          assertThat(decision).isDone();
        });
  }

  /** Messages are read in order, so an answered call shows that the earlier ones were read. */
  private void awaitMessagesRead() {
    assertAgentDecides("marker");
  }

  /** Stalls the thread that reads answers, as a pause would, until the result is completed. */
  private CompletableFuture<Void> stallTheReader() throws Exception {
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> resume = new CompletableFuture<>();
    bridge.decide(
        "stall", () -> ACTION, invoker -> stalled.complete(null) && resume.join() == null);
    publish(answer("stall", 0));
    stalled.get(PATIENCE.toSeconds(), SECONDS);
    return resume;
  }
}
