package whiskrank.bridge;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.PATIENCE;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Wishes;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/** The bridge against a Redis that works. */
class BridgeTest extends BridgeHarness {
  @Test
  void reportsACallFromArrivalToCompletion() throws Exception {
    connect();
    bridge.invokersChanged(List.of(new Invoker(0, "up", 2048, true, true)));
    Decision decision = exchange("a", invoker -> true, answer("a", 0));
    bridge.placed(decision, 0);
    bridge.completed("a", Outcome.SYSTEM_ERROR);

    eventually(
        () ->
            assertThat(values(events(), "type"))
                .containsExactly("snapshot", "invokers", "arrived", "placed", "completed"));
    assertThat(values(events(), "seq")).containsExactly("1", "2", "3", "4", "5");
    assertThat(events("placed").get(0).get("fallback").isJsonNull()).isTrue();
    assertThat(values(events("completed"), "outcome")).containsExactly("system-error");
  }

  @Test
  void takesTheFirstUsableInvoker() throws Exception {
    connect();

    assertThat(exchange("a", invoker -> invoker != 4, answer("a", 4, 2, 0)).invoker()).hasValue(2);
  }

  @Test
  void passesOverAnInvokerThatIsTooSmallInAnAnswerAndInARelease() throws Exception {
    connect();
    bridge.invokersChanged(
        List.of(new Invoker(0, "up", 255, true, true), new Invoker(1, "up", 256, true, true)));
    assertThat(exchange("a", invoker -> true, answer("a", 0, 1)).invoker()).hasValue(1);
    Decision unfit = exchange("b", invoker -> true, answer("b", 0));
    assertThat(unfit.fallback()).hasValue(Fallback.NO_USABLE_INVOKER);
    assertThat(unfit.isLeftToStock()).isFalse();

    CompletionStage<Decision> held = ask("c");
    publish(Fixtures.hold("c", 1));
    publish(answer("c", 0, 1));
    assertThat(verdict(held).wasHeld()).isTrue();
    assertThat(verdict(held).invoker()).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"[], DECLINED", "[4], NO_USABLE_INVOKER", "[-1], BAD_ANSWER", "{}, BAD_ANSWER"})
  void fallsBackOnAnAnswerOfNoUse(String ranked, Fallback reason) throws Exception {
    connect("report-ms=100");
    Decision decision = exchange("a", invoker -> invoker != 4, answer("a").replace("[]", ranked));
    bridge.placed(decision, 1);

    assertThat(decision.fallback()).hasValue(reason);
    eventually(
        () -> assertThat(values(events("placed"), "fallback")).containsExactly(reason.label()));
    eventually(() -> assertThat(telemetry.totals).containsEntry(reason, 1L));
  }

  @Test
  void relaysAPreparationByItsActionsLastCallAndCountsAnyOther() throws Exception {
    connect();
    List<String> sent = new CopyOnWriteArrayList<>();
    Wishes forbidding =
        Wishes.read(Map.<String, Object>of("whiskrank-prepare", false)::get, name -> null);
    bridge.remember(ACTION, (invoker, command) -> sent.add("by the earlier call"), 0);
    bridge.remember(ACTION, (invoker, command) -> sent.add(command + " to " + invoker), 0);
    bridge.remember(
        new Action("guest/shy", "1-a", "guest", 256, 1, 1, false, null, forbidding),
        (invoker, command) -> sent.add("though forbidden"),
        0);
    String relay =
        "{'v':1,'type':'prepare','invoker':3,'command':'text',"
            + "'action':{'name':'%s','revision':'%s','caller':'%s'}}";
    relay = relay.replace('\'', '"');
    publish(String.format(relay, "guest/hello", "2-b", "guest"));
    publish(String.format(relay, "guest/hello", "1-a", "other"));
    publish(String.format(relay, "guest/shy", "1-a", "guest"));
    publish(String.format(relay, "guest/hello", "1-a", "guest"));

    eventually(() -> assertThat(sent).containsExactly("text to 3"));
    assertThat(bridge.total(Occurrence.UNKNOWN_ACTION)).isEqualTo(3);
  }

  @Test
  void countsGarbageAndCarriesOn() throws Exception {
    connect();
    publish("not JSON");

    assertAgentDecides("a");
    assertThat(bridge.total(Occurrence.BAD_MESSAGE)).isOne();
  }

  @Test
  void waitsOutTheDeadlineAndThenIgnoresTheAnswer() throws Exception {
    connect("timeout-ms=100", "grace-ms=30000", "max-stall-ms=30000");
    Decision decision = verdict(ask("a"));
    bridge.placed(decision, 1);
    publish(answer("a", 0));

    assertThat(decision.fallback()).hasValue(Fallback.TIMEOUT);
    eventually(() -> assertThat(bridge.total(Occurrence.LATE_ANSWER)).isOne());
    eventually(() -> assertThat(events("placed")).hasSize(1));
    assertThat(events("placed").get(0).get("waitedMs").getAsLong()).isGreaterThanOrEqualTo(100);
    assertThat(bridge.total(Occurrence.AGENT_DECISION)).isZero();
  }

  @Test
  void usesAnAnswerThatSatInTheSocketWhileTheDeadlinePassed() throws Exception {
    connect("timeout-ms=200", "max-stall-ms=30000", "redis-silence-ms=60000");
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> resume = new CompletableFuture<>();
    // Stalls the thread that reads answers, as a pause would.
    bridge.decide(
        "stall", () -> ACTION, invoker -> stalled.complete(null) && resume.join() == null);
    publish(answer("stall", 0));
    stalled.get(PATIENCE.toSeconds(), SECONDS);

    CompletionStage<Decision> decision = ask("a");
    publish(answer("a", 3));
    Thread.sleep(400);
    resume.complete(null);

    assertThat(verdict(decision).invoker()).hasValue(3);
  }

  @Test
  void stopsAskingASilentAgent() throws Exception {
    connect("timeout-ms=20", "breaker-timeouts=2", "breaker-probe-ms=600000");
    Stream<Fallback> reasons =
        Stream.of("a", "b", "c").map(id -> verdict(ask(id)).fallback().orElseThrow());

    assertThat(reasons).containsExactly(Fallback.TIMEOUT, Fallback.TIMEOUT, Fallback.BREAKER_OPEN);
    assertThat(values(events("arrived"), "callId")).doesNotContain("c");
  }

  @Test
  void asksAgainOnceAProbeIsAnswered() throws Exception {
    connect("timeout-ms=1500", "breaker-timeouts=1", "breaker-probe-ms=1000");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.TIMEOUT);
    Thread.sleep(1000);

    assertAgentDecides("probe");
    assertAgentDecides("next");
  }

  @Test
  void asksAgainAtOnceAfterATakeover() throws Exception {
    connect("timeout-ms=20", "breaker-timeouts=1", "breaker-probe-ms=600000");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.TIMEOUT);
    assertThat(verdict(ask("b")).fallback()).hasValue(Fallback.BREAKER_OPEN);
    publish("{\"v\":1,\"type\":\"takeover\"}");

    eventually(() -> assertThat(verdict(ask("c")).fallback()).hasValue(Fallback.TIMEOUT));
  }

  @Test
  void namesTheGuardAndTimesOnlyCallsThatWereAnswered() throws Exception {
    connect();
    Decision guarded = exchange("a", invoker -> true, answer("a").replace("}", ",\"guard\":true}"));
    bridge.close();

    assertThat(guarded.fallback()).hasValue(Fallback.GUARD);
    assertThat(guarded.answerNanos().orElseThrow()).isPositive();
    assertThat(verdict(ask("b")).answerNanos()).isEmpty();
  }

  @Test
  void capsTheCallsThatWait() throws Exception {
    connect("max-pending-calls=2");
    CompletionStage<Decision> first = ask("a");
    ask("b");
    assertThat(verdict(ask("c")).fallback()).hasValue(Fallback.OVERLOADED);

    publish(answer("a", 0));
    assertThat(verdict(first).invoker()).hasValue(0);
    assertAgentDecides("d");
  }

  @Test
  void capsTheStreamUnderItsPrefix() throws Exception {
    connect("max-stream-events=100", "redis-prefix=other");
    IntStream.range(0, 2000).forEach(index -> bridge.invokersChanged(List.of()));

    try (Jedis client = redis.client()) {
      eventually(
          () ->
              assertThat(
                      client.xrevrange("other:events", "+", "-", 1).get(0).getFields().get("json"))
                  .contains("\"seq\":2001"));
      assertThat(client.xlen("other:events")).isBetween(100L, 300L);
      assertThat(client.pubsubChannels()).containsExactly("other:answers:0");
    }
  }

  @Test
  void sendsASnapshotOnRequest() throws Exception {
    connect();
    bridge.placed(exchange("a", invoker -> true, answer("a", 0)), 0);
    publish("{\"v\":1,\"type\":\"snapshot-request\"}");

    eventually(() -> assertThat(events("snapshot")).hasSize(2));
    assertThat(values(events("snapshot").get(1).getAsJsonArray("inFlight"), "callId"))
        .containsExactly("a");
  }

  @Test
  void keepsItsOwnAndItsCallersFailuresFromTheController() throws Exception {
    connect();
    Decision undescribed =
        verdict(
            bridge.decide(
                "a",
                () -> {
                  throw new NoSuchMethodError();
                },
                invoker -> true));
    Decision unchecked =
        exchange(
            "b",
            invoker -> {
              throw new IllegalStateException();
            },
            answer("b", 0));
    bridge.placed(undescribed, 0);
    bridge.placed(null, 0);
    bridge.invokersChanged(null);

    assertThat(undescribed.fallback()).hasValue(Fallback.PLUGIN_ERROR);
    assertThat(unchecked.fallback()).hasValue(Fallback.PLUGIN_ERROR);
    assertThat(bridge.total(Occurrence.INTERNAL_ERROR)).isEqualTo(4);
    assertAgentDecides("c");
  }

  @Test
  void refusesASecondQuestionAboutAWaitingCall() throws Exception {
    connect();
    CompletionStage<Decision> first = ask("a");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.PLUGIN_ERROR);

    publish(answer("a", 0));
    assertThat(verdict(first).invoker()).hasValue(0);
  }

  @Test
  void closingReleasesWaitingCallsAndEndsItsThreads() throws Exception {
    connect();
    CompletionStage<Decision> waiting = ask("a");
    bridge.close();

    assertThat(verdict(waiting).fallback()).hasValue(Fallback.DISCONNECTED);
    assertThat(verdict(ask("b")).fallback()).hasValue(Fallback.DISCONNECTED);
    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("whiskrank-")));
  }
}
