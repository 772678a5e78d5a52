package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Drain;
import whiskrank.bridge.protocol.Drain.Phase;
import whiskrank.bridge.protocol.Event;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.support.Vectors;
import whiskrank.bridge.telemetry.Counters;

class DrainsTest {
  private static final JsonObject VECTORS = Vectors.at().getAsJsonObject("drains");
  private static final Drain DRAINED = new Drain(Phase.DRAINED, 0, 0);

  private final List<List<Invoker>> lists = new ArrayList<>();
  private final InvokerTracker tracker = new InvokerTracker(lists::add);
  private final Outbox outbox = new Outbox(10, new Counters());
  private long nowMs;
  private long listenedSeconds;
  private final Drains drains = new Drains(tracker, outbox, () -> nowMs);

  @BeforeEach
  void listInvokers() {
    list("up");
  }

  @Test
  void readsTheKeyAndWritesTheReportAndTheListOfTheVectors() {
    nowMs = 1798200001000L;
    drains.order(Drain.parseAll(VECTORS.get("key").toString()).orElseThrow());
    outbox.placed(new Call("a", Fixtures.ACTION, null), 2, null);

    assertThat(drains.report()).isEqualTo(VECTORS.get("report"));
    String event = Event.invokers(lists.get(lists.size() - 1)).toJson("0", 1798200000000L, 1);
    assertThat(JsonParser.parseString(event)).isEqualTo(VECTORS.get("event"));
  }

  @Test
  void refusesEveryBadKey() {
    VECTORS
        .getAsJsonArray("badKeys")
        .forEach(key -> assertThat(Drain.parseAll(key.toString())).as(key.toString()).isEmpty());
  }

  @Test
  void finishesADrainThatNobodyFinishes() {
    drains.order(Map.of(0, new Drain(Phase.LEAVING, 0, 1000)));
    assertThat(drains.isDrained(0)).isFalse();
    assertThat(actionsOpenTo(0)).hasSize(1000);
    nowMs = 1000;
    drains.advance();
    assertThat(drains.isDrained(0)).isTrue();
    assertThat(actionsOpenTo(0)).isEmpty();
    assertThat(actionsOpenTo(1)).hasSize(1000);
  }

  @Test
  void bringsActionsBackOneAfterAnother() {
    drains.order(Map.of(0, new Drain(Phase.RETURNING, 0, 1000)));
    assertThat(actionsOpenTo(0)).isEmpty();
    nowMs = 250;
    Set<Integer> first = actionsOpenTo(0);
    assertThat(first).hasSizeBetween(230, 270);
    nowMs = 750;
    assertThat(actionsOpenTo(0)).hasSizeBetween(730, 770).containsAll(first);
    nowMs = 1000;
    drains.advance();
    assertThat(drains.isEmpty()).isTrue();
  }

  @Test
  void countsOnNoInvokerThatIsGoingToo() {
    drains.order(Map.of(0, DRAINED, 1, DRAINED));
    assertThat(tracker.rolesOfOnly(0)).isEmpty();
    drains.order(Map.of(0, DRAINED, 1, DRAINED, 2, new Drain(Phase.LEAVING, 0, 1000)));
    assertThat(tracker.rolesOfOnly(0)).containsExactly("managed");
  }

  @Test
  void wantsAllItsTagsOnOneInvokerAndRoomForTheLargestActionSoFar() {
    tracker.list(
        List.of(
            new Invoker(0, "up", 2048, true, false, List.of("gpu", "ssd")),
            new Invoker(1, "up", 128, true, false, List.of("gpu")),
            new Invoker(2, "up", 128, true, false, List.of("ssd"))));
    assertThat(tracker.rolesOfOnly(0)).containsExactly("tag:ssd");
    tracker.noteCall(Fixtures.ACTION);
    assertThat(tracker.rolesOfOnly(0)).containsExactly("large", "tag:ssd");
    assertThat(tracker.rolesOfOnly(1)).isEmpty();
  }

  @Test
  void takesARestartedInvokerForReadyOnlyWhenKafkaHasDroppedItsFormerSelf() {
    listen(1, 0, 1, 2);
    listen(4, 1, 2);
    listen(20, 0, 1, 2);
    assertThat(tracker.isReady(0)).isFalse();
    listen(10, 0, 1, 2);
    assertThat(tracker.isReady(0)).isTrue();
  }

  @Test
  void orWhenItHasPassedAHealthTest() {
    listen(1, 0, 1, 2);
    listen(11, 1, 2);
    list("down");
    listen(1, 0, 1, 2);
    assertThat(tracker.isReady(0)).isFalse();
    list("up");
    assertThat(tracker.isReady(0)).isTrue();
  }

  private void list(String firstStatus) {
    tracker.list(
        List.of(
            new Invoker(0, firstStatus, 2048, true, false),
            new Invoker(1, "up", 2048, true, false),
            new Invoker(2, "up", 2048, true, true, List.of("gpu"))));
  }

  private void listen(int seconds, Integer... pinging) {
    for (int second = 0; second < seconds; second++) {
      tracker.polled(List.of(pinging), false, SECONDS.toNanos(++listenedSeconds));
    }
  }

  private Set<Integer> actionsOpenTo(int invoker) {
    return IntStream.range(0, 1000)
        .filter(hash -> drains.isOpenTo(invoker, hash))
        .boxed()
        .collect(Collectors.toSet());
  }
}
