package whiskrank.bridge.protocol;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.answer;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.support.Vectors;
import whiskrank.bridge.telemetry.Fallback;

/** The vectors that the agent's tests use too. */
class ProtocolVectorsTest {
  private static final JsonObject VECTORS = Vectors.at();
  private static final Call RESIZE =
      new Call(
          "5f0c2b1e9d7a4c3b8e6f1a2d3c4b5a69",
          new Action("guest/tools/resize", "2-7051cbe5", "guest", 256, 60_000, 1, false),
          null);
  private static final Call BLACKBOX =
      new Call(
          "0a1b2c3d4e5f60718293a4b5c6d7e8f9",
          new Action(
              "user@example.org/my action", "1-967a00df", "other.team", 512, 300_000, 4, true),
          null);
  private static final List<Invoker> INVOKERS =
      List.of(
          new Invoker(0, "up", 2048, true, false),
          new Invoker(1, "down", 0, true, false),
          new Invoker(2, "unhealthy", 2048, true, false),
          new Invoker(3, "unresponsive", 4096, false, true));

  @Test
  void writesEveryControllerVector() {
    Placement resize = new Placement(RESIZE, 0, RESIZE.arrivedAtNanos + MILLISECONDS.toNanos(2));
    Placement blackbox =
        new Placement(BLACKBOX, 3, BLACKBOX.arrivedAtNanos + MILLISECONDS.toNanos(51));
    long laterNanos = blackbox.placedAtNanos + MILLISECONDS.toNanos(1200);
    Map<String, Event> events =
        Map.of(
            "invokers", Event.invokers(INVOKERS),
            "arrived", Event.arrived(RESIZE, 50, 5000),
            "placedByAgent", Event.placed(resize, null),
            "placedByFallback", Event.placed(blackbox, Fallback.TIMEOUT),
            "completed", Event.completed(resize, Outcome.OK),
            "snapshot", Event.snapshot(INVOKERS, List.of(blackbox), laterNanos),
            "completedByForce", Event.completed(blackbox, Outcome.FORCED));

    assertWrites("fromController", events);
  }

  @Test
  void writesTheInvokersThatHaveChanged() {
    List<Invoker> changed = List.of(INVOKERS.get(0).silenced(), INVOKERS.get(1).silenced());
    assertWrites(
        "fromControllerOfChanges", Map.of("invokerChanges", Event.invokerChanges(changed)));
  }

  @Test
  void writesEveryRolloutVector() {
    Call call = new Call(RESIZE.id, RESIZE.action, null);
    call.experiment = new Experiment(1798200000000L, 60_000);
    call.arrivedAtRedisMs = 1798200359999L;
    Placement placement = new Placement(call, 0, call.arrivedAtNanos + MILLISECONDS.toNanos(2));

    assertWrites(
        "fromControllerInRollout",
        Map.of(
            "arrivedInShadow", Event.arrivedInShadow(RESIZE, 50),
            "placedInExperiment", Event.placed(placement, null)));
  }

  @Test
  void writesEveryVectorWithWishes() {
    Map<String, Object> annotations =
        Map.of(
            "whiskrank-deadline-ms", 800,
            "invoker-resources", List.of("gpu"),
            "whiskrank-prefer", "ssd",
            "whiskrank-data-zone", "edge-1",
            "whiskrank-qos", "urgent");
    Map<String, Object> parameters = Map.of("whiskrank-qos", "low");
    assertWrites(
        "fromControllerWithWishes",
        Map.of(
            "invokers",
            Event.invokers(List.of(new Invoker(0, "up", 2048, true, false, List.of("gpu", "ssd")))),
            "arrived",
            arrivalWith(Wishes.read(annotations::get, name -> null)),
            "arrivedWithQos",
            arrivalWith(Wishes.read(name -> null, parameters::get))));
  }

  @Test
  void writesACallsLineageWithItsTransactionsHashed() {
    Call call = new Call(RESIZE.id, RESIZE.action, new Lineage(BLACKBOX.id, "step", "request"));
    assertWrites("fromControllerInWorkflow", Map.of("arrived", Event.arrived(call, 50, 5000)));
  }

  @Test
  void readsAStandingAnswerAndWritesTheCallThatFollowsIt() {
    String answer = VECTORS.get("standingAnswer").toString();
    assertThat(AgentMessage.parse(answer).standsMs).isEqualTo(1000);
    assertThat(AgentMessage.parse(answer.replace(":1000", ":3600000")).standsMs).isEqualTo(10_000);

    Call call = new Call(RESIZE.id, RESIZE.action, null);
    call.isStanding = true;
    Placement placement = new Placement(call, 0, call.arrivedAtNanos + MILLISECONDS.toNanos(2));
    String json = Event.placed(placement, null).toJson("0", 1798200000000L, 3, 150);
    assertThat(JsonParser.parseString(json))
        .isEqualTo(VECTORS.getAsJsonObject("fromControllerByStandingAnswer").get("placed"));
  }

  private static Event arrivalWith(Wishes wishes) {
    Action action = new Action("guest/detect", "1-a", "guest", 256, 60_000, 1, false, null, wishes);
    return Event.arrived(new Call(RESIZE.id, action, null), 50, 5000);
  }

  private static void assertWrites(String group, Map<String, Event> events) {
    JsonObject vectors = VECTORS.getAsJsonObject(group);
    assertThat(events.keySet()).isEqualTo(vectors.keySet());
    events.forEach(
        (name, event) -> {
          JsonObject vector = vectors.getAsJsonObject(name);
          String json = event.toJson("0", 1798200000000L, vector.get("seq").getAsLong());
          assertThat(JsonParser.parseString(json)).as(name).isEqualTo(vector);
        });
  }

  @ParameterizedTest
  @MethodSource("goodVectors")
  void readsAgentVector(JsonObject vector) {
    AgentMessage message = AgentMessage.parse(vector.toString());

    if (vector.get("type").getAsString().equals("snapshot-request")) {
      assertThat(message.kind).isEqualTo(AgentMessage.Kind.SNAPSHOT_REQUEST);
    } else if (vector.get("type").getAsString().equals("heartbeat")) {
      assertThat(message.kind).isEqualTo(AgentMessage.Kind.HEARTBEAT);
    } else if (vector.get("type").getAsString().equals("takeover")) {
      assertThat(message.kind).isEqualTo(AgentMessage.Kind.TAKEOVER);
    } else if (vector.has("guard")) {
      assertThat(message.kind).isEqualTo(AgentMessage.Kind.GUARD);
    } else {
      boolean hold = vector.has("hold") && vector.get("hold").getAsBoolean();
      assertThat(message.kind).isEqualTo(hold ? AgentMessage.Kind.HOLD : AgentMessage.Kind.ANSWER);
      assertThat(message.callId).isEqualTo(vector.get("callId").getAsString());
      assertThat(JsonParser.parseString(message.ranked.toString())).isEqualTo(vector.get("ranked"));
    }
  }

  @ParameterizedTest
  @MethodSource("badVectors")
  void refusesBadVectorButKeepsItsCallId(JsonObject vector) {
    AgentMessage message = AgentMessage.parse(vector.toString());

    assertThat(message.kind).isEqualTo(AgentMessage.Kind.BAD);
    assertThat(message.callId).isEqualTo(vector.get("callId").getAsString());
  }

  @ParameterizedTest
  @MethodSource("garbage")
  void refusesGarbage(String text) {
    assertThat(AgentMessage.parse(text).kind).isEqualTo(AgentMessage.Kind.BAD);
  }

  @Test
  void readsAHoldWithNoRankingAsAPlainRefusal() {
    assertThat(AgentMessage.parse(Fixtures.hold("a")).kind).isEqualTo(AgentMessage.Kind.ANSWER);
  }

  @Test
  void hasTheProtocolsFallbackReasons() {
    assertThat(Stream.of(Fallback.values()).map(Fallback::label))
        .containsExactlyElementsOf(
            VECTORS.getAsJsonArray("fallbackReasons").asList().stream()
                .map(JsonElement::getAsString)
                .collect(toList()));
  }

  static Stream<JsonObject> goodVectors() {
    return Stream.concat(group("fromAgent"), group("toleratedFromAgent"));
  }

  static Stream<JsonObject> badVectors() {
    return group("badFromAgent");
  }

  static Stream<String> garbage() {
    return Stream.of(
        "",
        "null",
        "[]",
        "{",
        "[".repeat(10_000),
        "{v:1,type:'snapshot-request'}",
        "{\"v\":\"1\",\"type\":\"snapshot-request\"}",
        "{\"v\":1,\"type\":\"answer\",\"callId\":5,\"ranked\":[0]}",
        Fixtures.HEARTBEAT.replace("1", "2"),
        answer("a", 0) + " trailing",
        answer("a", 0).replace("[0]", "[null]"),
        answer("a", 0).replace("[0]", "[4294967296]"),
        answer("a", 0).replace("[0]", "[1e999]"),
        answer("a", 0).replace("answer", "prophecy"),
        answer("a".repeat(70_000), 0));
  }

  private static Stream<JsonObject> group(String name) {
    return VECTORS.getAsJsonObject(name).asMap().values().stream()
        .map(JsonElement::getAsJsonObject);
  }
}
