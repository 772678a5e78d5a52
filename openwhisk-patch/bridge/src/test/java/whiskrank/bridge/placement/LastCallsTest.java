package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.placement.LastCalls.BYTES_EACH;
import static whiskrank.bridge.placement.LastCalls.MAX_AGE_NANOS;
import static whiskrank.bridge.placement.LastCalls.MAX_BYTES;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LastCallsTest {
  private final LastCalls<String> calls = new LastCalls<>();

  @Test
  void forgetsAnActionByTheAgeOfItsLastCall() {
    calls.put("a", "first", 0, 0);
    calls.put("b", "only", 0, 1);
    calls.put("a", "second", 0, 2);

    assertThat(calls.get("b", MAX_AGE_NANOS + 1)).isEqualTo("only");
    assertThat(calls.get("b", MAX_AGE_NANOS + 2)).isNull();
    assertThat(calls.get("a", MAX_AGE_NANOS + 2)).isEqualTo("second");
  }

  @Test
  void dropsTheLongestUncalledForRoomAndCountsEachActionOnce() {
    int halfBytes = (int) MAX_BYTES / 2 - BYTES_EACH;
    Stream.of("a", "b", "a", "a").forEach(key -> calls.put(key, key, halfBytes, 0));
    assertThat(calls.get("b", 0)).isEqualTo("b");

    calls.put("c", "c", 0, 0);
    assertThat(Stream.of("a", "b", "c").map(key -> calls.get(key, 0)))
        .containsExactly("a", null, "c");
  }

  @Test
  void boundsCallsWithoutParametersToo() {
    for (int action = 0; action <= MAX_BYTES / BYTES_EACH; action++) {
      calls.put("" + action, "call", 0, 0);
    }
    assertThat(Stream.of("0", "1").map(key -> calls.get(key, 0))).containsExactly(null, "call");
  }
}
