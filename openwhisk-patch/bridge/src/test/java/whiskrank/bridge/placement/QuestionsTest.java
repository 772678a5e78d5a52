package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.ACTION;
import static whiskrank.bridge.support.Fixtures.PATIENCE;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.hold;
import static whiskrank.bridge.support.Fixtures.settings;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.telemetry.Counter;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;
import whiskrank.bridge.threads.Threads;

/** Races and stalls, staged without Redis. */
class QuestionsTest {
  private final Counters counters = new Counters();
  private final Outbox outbox = new Outbox(100_000, counters);
  private final ScheduledExecutorService timer = Threads.timer("test");

  @AfterEach
  void stopTimer() {
    timer.shutdownNow();
  }

  @Test
  void decidesOnceWhenAnswersDeadlinesAndALostConnectionRace() {
    int calls = 3000;
    Questions questions =
        connected(Runnable::run, "timeout-ms=1", "grace-ms=0", "breaker-timeouts=1000000");
    List<Decision> decisions =
        IntStream.range(0, calls)
            .parallel()
            .mapToObj(
                index -> {
                  String id = "c" + index;
                  CompletableFuture<Decision> decision =
                      questions.ask(new Call(id, ACTION, null), any -> true, any -> true);
                  if (index % 100 == 0) {
                    questions.disconnected();
                    questions.connected(Runnable::run);
                  }
                  LockSupport.parkNanos(index % 20 * 100_000L);
                  IntStream.of(1, 2)
                      .parallel()
                      .forEach(to -> questions.receive(AgentMessage.parse(answer(id, to))));
                  return verdict(decision);
                })
            .collect(toList());

    // A call that was settled twice would be counted twice.
    for (Counter counter :
        List.<Counter>of(Occurrence.AGENT_DECISION, Fallback.TIMEOUT, Fallback.DISCONNECTED)) {
      long seen = decisions.stream().filter(decision -> decision.counter() == counter).count();
      assertThat(counters.total(counter)).as(counter.label()).isPositive().isEqualTo(seen);
    }
    assertThat(counters.total(Occurrence.LATE_ANSWER))
        .isEqualTo(2 * calls - counters.total(Occurrence.AGENT_DECISION));
  }

  @Test
  void decidesOnceWhenHoldsReleasesLimitsAndALostConnectionRace() {
    Questions questions =
        connected(
            Runnable::run,
            "timeout-ms=1",
            "grace-ms=0",
            "max-hold-ms=2",
            "breaker-timeouts=1000000");
    List<Decision> decisions =
        IntStream.range(0, 3000)
            .parallel()
            .mapToObj(
                index -> {
                  String id = "c" + index;
                  CompletableFuture<Decision> decision =
                      questions.ask(new Call(id, ACTION, null), any -> true, any -> true);
                  LockSupport.parkNanos(index % 7 * 200_000L);
                  questions.receive(AgentMessage.parse(hold(id, 0)));
                  if (index % 100 == 0) {
                    questions.disconnected();
                    questions.connected(Runnable::run);
                  }
                  LockSupport.parkNanos(index % 13 * 200_000L);
                  questions.receive(AgentMessage.parse(answer(id, 1)));
                  return verdict(decision);
                })
            .collect(toList());

    for (Counter counter :
        List.<Counter>of(
            Occurrence.AGENT_DECISION,
            Fallback.TIMEOUT,
            Fallback.HOLD_EXPIRED,
            Fallback.DISCONNECTED)) {
      long seen = decisions.stream().filter(decision -> decision.counter() == counter).count();
      assertThat(counters.total(counter)).as(counter.label()).isPositive().isEqualTo(seen);
    }
    assertThat(counters.total(Occurrence.HOLD))
        .isEqualTo(decisions.stream().filter(Decision::wasHeld).count());
    assertThat(counters.total(Occurrence.INTERNAL_ERROR)).isZero();
  }

  @Test
  void timesOutOnlyOnceTheInboxIsReadDry() throws Exception {
    BlockingQueue<Runnable> waiting = new LinkedBlockingQueue<>();
    Questions questions = connected(waiting::add, "timeout-ms=1", "max-stall-ms=30000");
    CompletableFuture<Decision> decision =
        questions.ask(new Call("a", ACTION, null), any -> true, any -> true);

    outbox.take(1).forEach(entry -> entry.markSent());
    eventually(() -> assertThat(waiting).hasSizeGreaterThan(2));
    assertThat(decision).isNotDone();
    eventually(
        () -> {
          waiting.forEach(Runnable::run);
          assertThat(decision).isDone();
        });
    assertThat(verdict(decision).fallback()).hasValue(Fallback.TIMEOUT);
  }

  @Test
  void givesTheAgentItsFullTimeForAQuestionThatWasSentLate() throws Exception {
    Questions questions = connected(Runnable::run, "timeout-ms=100", "max-stall-ms=30000");
    // Holding the timer keeps the deadline from firing before the question leaves.
    CompletableFuture<Void> stall = new CompletableFuture<>();
    timer.execute(stall::join);
    CompletableFuture<Long> decidedAtNanos =
        questions
            .ask(new Call("a", ACTION, null), any -> true, any -> true)
            .thenApply(any -> System.nanoTime());
    Thread.sleep(150);
    long sentAtNanos = System.nanoTime();
    outbox.take(1).forEach(entry -> entry.markSent());
    stall.complete(null);

    assertThat(decidedAtNanos.get(PATIENCE.toSeconds(), SECONDS) - sentAtNanos)
        .isGreaterThanOrEqualTo(MILLISECONDS.toNanos(100));
  }

  @Test
  void givesUpOnAStallThatDoesNotEnd() {
    Questions questions = connected(step -> {}, "timeout-ms=1", "max-stall-ms=100");

    assertThat(
            verdict(questions.ask(new Call("a", ACTION, null), any -> true, any -> true))
                .fallback())
        .hasValue(Fallback.TIMEOUT);
  }

  @Test
  void fallsBackWhenTheSendQueueIsFullAndFreesThePlace() {
    Outbox full = new Outbox(1, counters);
    full.open();
    full.invokersChanged(List.of());
    Questions questions = new Questions(settings("max-pending-calls=1"), full, counters, timer);
    questions.connected(Runnable::run);

    assertThat(
            verdict(questions.ask(new Call("a", ACTION, null), any -> true, any -> true))
                .fallback())
        .hasValue(Fallback.OVERLOADED);
    full.close();
    full.open();
    assertThat(
            verdict(questions.ask(new Call("b", ACTION, null), any -> true, any -> true))
                .fallback())
        .hasValue(Fallback.TIMEOUT);
  }

  private Questions connected(Inbox inbox, String... overrides) {
    Questions questions = new Questions(settings(overrides), outbox, counters, timer);
    outbox.open();
    questions.connected(inbox);
    return questions;
  }
}
