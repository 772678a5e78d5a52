package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.protocol.Invoker;

/** Two invokers are up and have just pinged. The tests play the consumer's later polls. */
class InvokerTrackerTest {
  private final List<List<Invoker>> reports = new ArrayList<>();
  private final InvokerTracker tracker = new InvokerTracker(reports::add);
  private long nowMs;

  @BeforeEach
  void hearFromBoth() {
    poll(0, 0, 1);
    tracker.list(List.of(invoker(0, "up"), invoker(1, "up")));
  }

  @Test
  void marksAnInvokerFromThreeSecondsWithoutAPingUntilItsNext() {
    poll(1000, 0);
    poll(1000, 0);
    poll(999, 0);
    assertThat(reports).hasSize(1);

    poll(1);
    assertThat(silentIds()).containsExactly(1);
    poll(1000, 0);
    assertThat(reports).hasSize(2);

    poll(10, 1);
    assertThat(silentIds()).isEmpty();
  }

  @Test
  void marksAllWhenThePollsBringNothing() {
    pollInVain(3);

    assertThat(silentIds()).containsExactly(0, 1);
  }

  @Test
  void keepsTheMarkInEveryStatusButDown() {
    pollInVain(3);
    tracker.list(List.of(invoker(0, "unresponsive"), invoker(1, "down")));

    assertThat(silentIds()).containsExactly(0);
  }

  @Test
  void givesEveryInvokerThreeMoreSecondsAfterAStall() {
    pollInVain(2);
    poll(8000);
    pollInVain(2);
    assertThat(silentIds()).isEmpty();

    pollInVain(1);
    assertThat(silentIds()).containsExactly(0, 1);
  }

  @Test
  void countsASlowPollForNoMoreThanItsOwnWait() {
    poll(1900);
    poll(1900);

    assertThat(silentIds()).isEmpty();
  }

  @Test
  void doesNotCountTheTimeInWhichABacklogIsRead() {
    for (int poll = 0; poll < 10; poll++) {
      tracker.polled(List.of(0), true, MILLISECONDS.toNanos(nowMs += 1000));
    }

    assertThat(silentIds()).isEmpty();
  }

  @Test
  void trustsAConsumerThatHasFailedOnlyOnceItReadsAPing() {
    tracker.pollFailed();
    pollInVain(10);
    poll(1000, 0);
    poll(1000, 0);
    poll(1000, 0);
    assertThat(silentIds()).isEmpty();

    poll(1000, 0);
    assertThat(silentIds()).containsExactly(1);
  }

  private void poll(long afterMs, Integer... pingedIds) {
    tracker.polled(List.of(pingedIds), false, MILLISECONDS.toNanos(nowMs += afterMs));
  }

  private void pollInVain(int times) {
    for (int poll = 0; poll < times; poll++) {
      poll(1000);
    }
  }

  private List<Integer> silentIds() {
    return reports.get(reports.size() - 1).stream()
        .filter(invoker -> invoker.silent)
        .map(invoker -> invoker.id)
        .collect(toList());
  }

  private static Invoker invoker(int id, String status) {
    return new Invoker(id, status, 2048, true, true);
  }
}
