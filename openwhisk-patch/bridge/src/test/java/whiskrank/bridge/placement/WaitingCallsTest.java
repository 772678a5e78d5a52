package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingCallsTest {
  private final WaitingCalls waiting = new WaitingCalls();

  @Test
  void countsEachCallUntilItFirstLeaves() {
    WaitingCalls.Ticket first = waiting.enter("a");
    waiting.enter("a");
    waiting.enter("b");
    assertThat(waiting.countFor("a")).isEqualTo(2);
    assertThat(waiting.total()).isEqualTo(3);

    first.leave();
    first.leave();
    assertThat(waiting.countFor("a")).isOne();
    assertThat(waiting.countFor("unknown")).isZero();
    assertThat(waiting.total()).isEqualTo(2);
  }

  @Test
  void missesNoCallAndKeepsNoNamespaceUnderConcurrentUse() {
    IntStream.range(0, 100_000)
        .parallel()
        .forEach(
            index -> {
              String namespace = "n" + index % 3;
              WaitingCalls.Ticket ticket = waiting.enter(namespace);
              assertThat(waiting.countFor(namespace)).isPositive();
              ticket.leave();
            });

    assertThat(waiting.total()).isZero();
    assertThat(waiting.namespaces()).isZero();
  }
}
