package whiskrank.bridge.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WishesTest {
  private static final String DEADLINE = "whiskrank-deadline-ms";
  private static final String QOS = "whiskrank-qos";
  private static final String REQUIRES = "invoker-resources";
  private static final String STRICT = "invoker-resources-strict-policy";

  @Test
  void asksOnlyForTheCallsOwnDeadlineAmongItsParameters() {
    List<String> asked = new ArrayList<>();
    Wishes wishes = Wishes.read(name -> null, name -> asked.add(name) ? null : name);
    assertThat(asked).containsExactly(DEADLINE, QOS);
    assertThat(wishes.isEmpty()).isTrue();
  }

  @Test
  void letsACallsOwnDeadlineOrClassReplaceTheActions() {
    Map<String, Object> annotations = Map.of(DEADLINE, 800, QOS, "low");
    assertThat(deadlineOf(annotations, Map.of())).isEqualTo("800 null");
    assertThat(deadlineOf(annotations, Map.of(DEADLINE, "250"))).isEqualTo("250 null");
    assertThat(deadlineOf(annotations, Map.of(QOS, "High"))).isEqualTo("null 2");
    assertThat(deadlineOf(annotations, Map.of(DEADLINE, "soon"))).isEqualTo("800 null");
    assertThat(deadlineOf(Map.of(QOS, "medium"), Map.of())).isEqualTo("null 3");
  }

  @Test
  void permitsOnlyAnInvokerWithEveryRequiredTag() {
    Wishes wishes = of(Map.of(REQUIRES, List.of("gpu", "eu", "gpu")));
    assertThat(wishes.permits(List.of("eu", "ssd", "gpu"))).isTrue();
    assertThat(wishes.permits(List.of("gpu"))).isFalse();
    assertThat(wishes.refusal()).endsWith("requires: gpu, eu");
  }

  @Test
  void makesPreferencesOfTagsThatAreNotStrict() {
    Wishes wishes = of(Map.of(REQUIRES, List.of("gpu"), STRICT, false, "whiskrank-prefer", "ssd"));
    assertThat(wishes.hasHardRule()).isFalse();
    assertThat(wishes.prefers).containsExactly("ssd", "gpu");
  }

  @Test
  void keepsAHardRuleWhateverItsSizeOrTheOtherAnnotations() {
    Wishes wishes = of(Map.of(REQUIRES, manyLabels(1000), STRICT, "no", DEADLINE, -1));
    assertThat(wishes.permits(List.of("label0"))).isFalse();
    assertThat(wishes.ignored).containsExactly(DEADLINE, STRICT);
    assertThat(wishes.refusal()).hasSizeLessThan(400);
  }

  @Test
  void takesAMistypedAnnotationToForbidPreparing() {
    String name = "whiskrank-prepare";
    assertThat(Stream.of(true, false, "False", "true", 0))
        .extracting(value -> of(Map.of(name, value)).forbidsPreparing())
        .containsExactly(false, true, true, true, true);
    assertThat(of(Map.of(name, "False")).ignored).containsExactly(name);
    assertThat(Wishes.NONE.forbidsPreparing()).isFalse();
  }

  @ParameterizedTest
  @MethodSource("badAnnotations")
  void namesAndIgnoresABadAnnotation(String name, Object value) {
    Wishes wishes = of(Map.of(name, value));
    assertThat(wishes.ignored).containsExactly(name);
    wishes.ignored.clear();
    assertThat(wishes.isEmpty()).isTrue();
  }

  static Stream<Arguments> badAnnotations() {
    return Stream.of(
        arguments(DEADLINE, 0),
        arguments(DEADLINE, 1e300),
        arguments(DEADLINE, "2s"),
        arguments(DEADLINE, true),
        arguments(QOS, "urgent"),
        arguments(QOS, 2),
        arguments(REQUIRES, "gpu"),
        arguments(REQUIRES, List.of("gpu", 1)),
        arguments("whiskrank-prefer", manyLabels(17)),
        arguments("whiskrank-prefer", "x".repeat(65)),
        arguments("whiskrank-data-zone", List.of("a")),
        arguments("whiskrank-data-zone", ""));
  }

  private static List<String> manyLabels(int count) {
    return IntStream.range(0, count).mapToObj(at -> "label" + at).collect(Collectors.toList());
  }

  private static Wishes of(Map<String, Object> annotations) {
    return Wishes.read(annotations::get, name -> null);
  }

  private static String deadlineOf(Map<String, Object> annotations, Map<String, Object> call) {
    Wishes wishes = Wishes.read(annotations::get, call::get);
    return wishes.deadlineMs + " " + wishes.deadlineFactor;
  }
}
