package whiskrank.bridge.pool;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.PoolCommand;
import whiskrank.bridge.support.Vectors;

/** The agent's copy of the rule is held to the same vectors. */
class VictimsTest {
  @ParameterizedTest
  @MethodSource("names")
  void choosesAsTheAgentExpects(String name) {
    JsonObject vector = Vectors.at("evictions", name);
    List<Entry<Integer>> idle = new ArrayList<>();
    for (JsonElement container : vector.getAsJsonArray("idle")) {
      idle.add(entryOf(idle.size(), container.getAsJsonObject()));
    }
    double aboveCost =
        vector.has("aboveCost") ? vector.get("aboveCost").getAsDouble() : Double.NEGATIVE_INFINITY;

    List<Entry<Integer>> victims =
        Victims.choose(idle, vector.get("lackingMb").getAsInt(), aboveCost, 0);
    List<Integer> indexes =
        victims == null ? null : victims.stream().map(victim -> victim.ref).collect(toList());
    assertThat(new Gson().toJsonTree(indexes)).isEqualTo(vector.get("victims"));
  }

  static Set<String> names() {
    return Vectors.at("evictions").keySet();
  }

  private static Entry<Integer> entryOf(int index, JsonObject container) {
    Action action =
        new Action("a", "1", "guest", container.get("memoryMb").getAsInt(), 1, 1, false);
    Entry<Integer> entry =
        new Entry<>(index, index, action, "", -container.get("sinceUseMs").getAsLong());
    if (container.has("terms")) {
      JsonObject keep = Vectors.at("toInvoker", "keep");
      keep.add("terms", container.get("terms"));
      entry.terms = PoolCommand.parse(keep.toString()).terms;
    }
    return entry;
  }
}
