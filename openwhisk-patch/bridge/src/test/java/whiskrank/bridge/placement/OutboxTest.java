package whiskrank.bridge.placement;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

class OutboxTest {
  private final Counters counters = new Counters();

  @Test
  void withdrawsADecidedQuestionWithoutAGap() throws Exception {
    Outbox outbox = opened(10);
    Question question = question("a");
    outbox.offerQuestion(question, 50);
    question.decision.complete(Decision.byFallback(question.call, Fallback.TIMEOUT));
    outbox.placed(question.call, 0, Fallback.TIMEOUT);

    assertThat(outline(take(outbox))).containsExactly("2 placed");
  }

  @Test
  void whenFullRefusesQuestionsDropsEventsAndFollowsTheGapWithASnapshot() throws Exception {
    Outbox outbox = opened(2);
    List.of("a", "b", "c").forEach(id -> outbox.placed(new Call(id, ACTION, null), 0, null));
    outbox.completed("a", Outcome.OK, false);

    assertThat(outbox.offerQuestion(question("d"), 50)).hasValue(Fallback.OVERLOADED);
    List<JsonObject> events = take(outbox);
    assertThat(outline(events)).containsExactly("2 placed", "3 placed", "6 snapshot");
    assertThat(inFlight(events.get(2))).containsExactlyInAnyOrder("b", "c");
    assertThat(counters.total(Occurrence.DROPPED_EVENT)).isEqualTo(2);
  }

  @Test
  void keepsNoEventWhileClosed() throws Exception {
    Outbox outbox = opened(10);
    outbox.placed(new Call("a", ACTION, null), 0, null);
    outbox.close();
    outbox.placed(new Call("b", ACTION, null), 0, null);
    assertThat(outbox.offerQuestion(question("c"), 50)).hasValue(Fallback.DISCONNECTED);
    outbox.open();

    assertThat(outline(take(outbox))).containsExactly("4 snapshot");
  }

  @Test
  void reportsOnlyTheFirstCompletionOfAKnownCall() throws Exception {
    Outbox outbox = opened(10);
    outbox.completed("health-test", Outcome.OK, false);
    outbox.placed(new Call("a", ACTION, null), 0, null);
    outbox.completed("a", Outcome.FORCED, false);
    outbox.completed("a", Outcome.OK, false);

    assertThat(outline(take(outbox))).containsExactly("2 placed", "3 completed");
  }

  @Test
  void sendsOnlyTheInvokersThatDifferAfterTheFirstList() throws Exception {
    Outbox outbox = opened(10);
    Invoker first = new Invoker(0, "up", 2048, true, true);
    Invoker second = new Invoker(1, "up", 2048, true, true);
    outbox.invokersChanged(List.of(first, second));
    outbox.invokersChanged(List.of(first, second));
    outbox.invokersChanged(List.of(first, second.silenced()));
    outbox.invokersChanged(List.of(first, second, new Invoker(2, "down", 512, true, true)));
    outbox.requestSnapshot();

    List<JsonObject> events = take(outbox);
    assertThat(outline(events))
        .containsExactly("2 invokers", "3 invoker-changes", "4 invoker-changes", "5 snapshot");
    assertThat(
            events.stream()
                .map(event -> BridgeHarness.values(event.getAsJsonArray("invokers"), "id")))
        .containsExactly(
            List.of("0", "1"), List.of("1"), List.of("1", "2"), List.of("0", "1", "2"));
  }

  @Test
  void answersManySnapshotRequestsWithOne() throws Exception {
    Outbox outbox = opened(10);
    outbox.requestSnapshot();
    outbox.requestSnapshot();

    assertThat(outline(take(outbox))).containsExactly("2 snapshot");
    assertThat(take(outbox)).isEmpty();
  }

  @Test
  void everySnapshotAgreesWithTheEventsBeforeItUnderConcurrentChange() throws Exception {
    int calls = 20_000;
    Outbox outbox = opened(2 * calls);
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, calls)
                    .parallel()
                    .forEach(
                        index -> {
                          outbox.placed(new Call("c" + index, ACTION, null), 0, null);
                          if (index % 100 != 0) {
                            outbox.completed("c" + index, Outcome.OK, false);
                          }
                        }));

    Set<String> replayed = new HashSet<>();
    long seq = 1;
    for (boolean last = false; !last; ) {
      last = load.isDone();
      outbox.requestSnapshot();
      for (JsonObject event : take(outbox)) {
        assertThat(event.get("seq").getAsLong()).isEqualTo(++seq);
        if (event.has("inFlight")) {
          assertThat(inFlight(event)).isEqualTo(replayed);
        } else if (event.has("outcome")) {
          assertThat(replayed.remove(event.get("callId").getAsString())).isTrue();
        } else {
          replayed.add(event.get("callId").getAsString());
        }
      }
    }
    assertThat(replayed).hasSize(calls / 100);
  }

  private Outbox opened(int capacity) throws InterruptedException {
    Outbox outbox = new Outbox(capacity, counters);
    outbox.open();
    assertThat(outline(take(outbox))).containsExactly("1 snapshot");
    return outbox;
  }

  private static Question question(String callId) {
    return new Question(new Call(callId, ACTION, null), invoker -> true, 0);
  }

  private static List<JsonObject> take(Outbox outbox) throws InterruptedException {
    return outbox.take(1).stream()
        .map(entry -> JsonParser.parseString(entry.toJson("0", 1)).getAsJsonObject())
        .collect(toList());
  }

  private static Stream<String> outline(List<JsonObject> events) {
    return events.stream().map(event -> event.get("seq") + " " + event.get("type").getAsString());
  }

  private static Set<String> inFlight(JsonObject snapshot) {
    return new HashSet<>(BridgeHarness.values(snapshot.getAsJsonArray("inFlight"), "callId"));
  }
}
