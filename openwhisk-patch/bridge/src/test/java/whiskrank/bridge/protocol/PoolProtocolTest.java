package whiskrank.bridge.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import whiskrank.bridge.protocol.PoolChange.Listed;
import whiskrank.bridge.protocol.PoolChange.Loss;
import whiskrank.bridge.support.Vectors;

/** What passes between an invoker and the agent, by the vectors that the agent's tests use too. */
class PoolProtocolTest {
  private static final long EPOCH = 1798200000000L;
  private static final Action CELL = Action.stemCell("nodejs:20", 256);
  private static final Action RESIZE =
      new Action(
          "guest/tools/resize",
          "2-7051cbe5",
          "guest",
          256,
          60_000,
          1,
          false,
          "nodejs:20",
          Wishes.read(Map.<String, Object>of("whiskrank-prepare", true)::get, name -> null));

  @Test
  void writesEveryReport() {
    List<Listed> cells = List.of(new Listed(1, CELL, 9000, 8500, true));
    Map<String, PoolChange> changes =
        Map.of(
            "listedUnderStock", PoolChange.listed(List.of(), null, "1.0.0"),
            "listed", PoolChange.listed(cells, new Keeper("whiskrank", true), "1.0.0"),
            "started", PoolChange.started(2, RESIZE, "5f0c2b1e9d7a4c3b8e6f1a2d3c4b5a69"),
            "preparing", PoolChange.preparing(3, RESIZE, "appointment"),
            "ready", PoolChange.ready(3),
            "evicted", PoolChange.gone(3, Loss.EVICTED, RESIZE, true),
            "expired", PoolChange.gone(1, Loss.EXPIRED, null, false),
            "alive", PoolChange.alive(Map.of("no-room", 2)));

    assertThat(changes.keySet()).isEqualTo(Vectors.at("fromInvoker").keySet());
    changes.forEach(
        (name, change) -> {
          JsonObject vector = Vectors.at("fromInvoker", name);
          String json = change.toJson(0, EPOCH, vector.get("seq").getAsLong(), 2048);
          assertThat(JsonParser.parseString(json)).as(name).isEqualTo(vector);
        });
  }

  @Test
  void readsEveryCommand() {
    assertThat(Vectors.at("toInvoker").keySet())
        .extracting(name -> command(name).type.name())
        .containsExactly("KEEP", "RELEASE", "PREPARE", "LIST");
    assertThat(command("release"))
        .extracting("epoch", "atMs", "container")
        .containsExactly(EPOCH, EPOCH + 60_000, 2L);
    PoolCommand cell = command("prepareStemCell");
    assertThat(cell.stemCell).usingRecursiveComparison().isEqualTo(CELL);
    assertThat(cell.displacesAbove).isEqualTo(Double.MAX_VALUE);
    assertThat(cell.terms.hasExpiredAt(Long.MAX_VALUE)).isFalse();
  }

  @Test
  void readsTermsByTheirShiftedAge() {
    KeepTerms terms = command("keep").terms;

    assertThat(LongStream.of(0, 1500, 2500, 4000, 9000).mapToDouble(terms::costAt))
        .containsExactly(8.0, 4.0, 0.0, 3.0, 4.0);
    assertThat(LongStream.of(1999, 2000, 3000, 3001).filter(terms::keepsRunningAt))
        .containsExactly(2000L, 3000L);
    assertThat(LongStream.of(599_499, 599_500).filter(terms::hasExpiredAt))
        .containsExactly(599_500L);
  }

  @Test
  void readsARelayAndTheCommandInIt() {
    Relay relay = AgentMessage.parse(Vectors.at("toInvokerByController").toString()).relay;

    assertThat(relay.invoker).isZero();
    assertThat(relay.containerKey).isEqualTo(RESIZE.containerKey());
    assertThat(PoolCommand.parse(relay.command))
        .extracting("reason", "displacesAbove", "takesStemCell", "copies", "stemCell")
        .containsExactly("appointment", 8.0, true, 2L, null);
  }

  @Test
  void takesEachOfTheAgentsReasons() {
    JsonObject command = Vectors.at("toInvoker", "prepareStemCell");
    for (JsonElement reason : Vectors.at().getAsJsonArray("preparationReasons")) {
      command.add("reason", reason);
      assertThat(PoolCommand.parse(command.toString())).as("%s", reason).isNotNull();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "list | v | 2",
        "list | type | \"LIST\"",
        "release | epoch |",
        "release | atMs | 0.5",
        "release | container | 0",
        "release | container | \"2\"",
        "keep | terms |",
        "keep | terms.agesMs | [1000,1000,5000]",
        "keep | terms.costs | [8,0]",
        "keep | terms.costs | [8,null,4]",
        "keep | terms.costs | [8,1e999,4]",
        "keep | terms | {agesMs:[],costs:[],lifetimeMs:1,shiftMs:0}",
        "keep | terms.lifetimeMs | null",
        "keep | terms.shiftMs |",
        "keep | terms.runningMs | [[1]]",
        "keep | terms.runningMs | 5",
        "prepareStemCell | terms |",
        "prepareStemCell | reason | \"whim\"",
        "prepareStemCell | reason |",
        "prepareStemCell | displacesAbove | null",
        "prepareStemCell | copies | 0"
      })
  void refusesACommandWithABadField(String name, String field, String value) {
    assertThat(PoolCommand.parse(with(Vectors.at("toInvoker", name), field, value))).isNull();
  }

  @ParameterizedTest
  @CsvSource({"action.name, \"guest/hello\"", "action.kind,", "action.memoryMb, 0"})
  void takesNothingElseForAStemCell(String field, String value) {
    String text = with(Vectors.at("toInvoker", "prepareStemCell"), field, value);
    assertThat(PoolCommand.parse(text).stemCell).isNull();
  }

  @ParameterizedTest
  @CsvSource({"512, true", "513, false"})
  void boundsThePointsOfTerms(int points, boolean isRead) {
    JsonArray numbers = new JsonArray();
    IntStream.range(0, points).forEach(numbers::add);
    JsonObject terms = Vectors.at("toInvoker", "keep", "terms");
    terms.add("agesMs", numbers);
    terms.add("costs", numbers);
    assertThat(KeepTerms.parse(terms) != null).isEqualTo(isRead);
  }

  @ParameterizedTest
  @CsvSource({
    "v, 2",
    "invoker, -1",
    "command, {}",
    "action.name,",
    "action.revision, 2",
    "action.caller,"
  })
  void refusesARelayWithABadField(String field, String value) {
    String text = with(Vectors.at("toInvokerByController"), field, value);
    assertThat(AgentMessage.parse(text).kind).isEqualTo(AgentMessage.Kind.BAD);
  }

  @Test
  void readsTheKeepersKey() {
    JsonObject key = Vectors.at("keeperKey");
    assertThat(Keeper.parse(key.toString())).isEqualTo(new Keeper("whiskrank", true));
    assertThat(Keeper.parse(with(key, "makesStemCells", null)))
        .isEqualTo(new Keeper("whiskrank", false));
  }

  @ParameterizedTest
  @CsvSource({"v, 2", "name,", "name, \"\"", "name, \"two\\nlines\"", "makesStemCells, 1"})
  void refusesAKeyWithABadField(String field, String value) {
    assertThat(Keeper.parse(with(Vectors.at("keeperKey"), field, value))).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{", "{v:1,type:'list',name:'a'}"})
  void refusesGarbage(String text) {
    assertThat(PoolCommand.parse(text)).isNull();
    assertThat(Keeper.parse(text)).isNull();
  }

  private static PoolCommand command(String name) {
    return PoolCommand.parse(Vectors.at("toInvoker", name).toString());
  }

  /** The field may be one level down, after a dot. A null value removes it. */
  private static String with(JsonObject vector, String field, String value) {
    String[] path = field.split("\\.");
    JsonObject owner = path.length == 1 ? vector : vector.getAsJsonObject(path[0]);
    String name = path[path.length - 1];
    assertThat(owner.remove(name)).isNotNull();
    if (value != null) {
      owner.add(name, JsonParser.parseString(value));
    }
    return vector.toString();
  }
}
