package whiskrank.bridge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.function.IntPredicate;

/**
 * The calls that await an answer. An answer, a deadline and a lost connection may race for a call;
 * whichever removes it from the table decides it.
 */
final class Questions {
  private final Settings settings;
  private final Outbox outbox;
  private final Counters counters;
  private final ScheduledExecutorService timer;
  private final CircuitBreaker breaker;
  private final Semaphore room;
  private final ConcurrentMap<String, Question> pending = new ConcurrentHashMap<>();

  /** Null while Redis is away. */
  private volatile Inbox inbox;

  Questions(Settings settings, Outbox outbox, Counters counters, ScheduledExecutorService timer) {
    this.settings = settings;
    this.outbox = outbox;
    this.counters = counters;
    this.timer = timer;
    this.breaker =
        new CircuitBreaker(settings.breakerTimeouts, MILLISECONDS.toNanos(settings.breakerProbeMs));
    this.room = new Semaphore(settings.maxPendingCalls);
  }

  CompletableFuture<Decision> ask(Call call, IntPredicate usable) {
    Question question = new Question(call, usable);
    if (inbox == null) {
      refuse(question, Fallback.DISCONNECTED);
    } else if (!breaker.permits(call.arrivedAtNanos)) {
      refuse(question, Fallback.BREAKER_OPEN);
    } else if (!room.tryAcquire()) {
      refuse(question, Fallback.OVERLOADED);
    } else if (pending.putIfAbsent(call.id, question) != null) {
      room.release();
      refuse(question, Fallback.PLUGIN_ERROR);
    } else {
      send(question);
    }
    return question.decision;
  }

  void receive(AgentMessage message) {
    switch (message.kind) {
      case ANSWER:
        answer(message.callId, message.ranked);
        break;
      case SNAPSHOT_REQUEST:
        outbox.requestSnapshot();
        break;
      case BAD:
        counters.increment(Occurrence.BAD_MESSAGE);
        Question question = message.callId == null ? null : pending.get(message.callId);
        if (question != null) {
          fallBack(question, Fallback.BAD_ANSWER);
        }
        break;
    }
  }

  void connected(Inbox inbox) {
    breaker.close();
    this.inbox = inbox;
  }

  /** Close the outbox first: a question that this sweep misses is then refused there. */
  void disconnected() {
    inbox = null;
    pending.values().forEach(question -> fallBack(question, Fallback.DISCONNECTED));
  }

  boolean isConnected() {
    return inbox != null;
  }

  private void send(Question question) {
    try {
      question.replaceDeadline(
          after(MILLISECONDS.toNanos(settings.timeoutMs), () -> reachDeadline(question)));
      outbox.offerQuestion(question, settings.timeoutMs).ifPresent(why -> fallBack(question, why));
    } catch (Throwable error) {
      counters.recordError(error);
      fallBack(question, Fallback.PLUGIN_ERROR);
    }
  }

  private void answer(String callId, List<Integer> ranked) {
    Question question = pending.get(callId);
    if (question == null || !claim(question)) {
      counters.increment(Occurrence.LATE_ANSWER);
      return;
    }
    breaker.close();
    try {
      settle(question, question.choose(ranked));
    } catch (Throwable error) {
      counters.recordError(error);
      refuse(question, Fallback.PLUGIN_ERROR);
    }
  }

  private void reachDeadline(Question question) {
    checkOverdue(question, System.nanoTime() + MILLISECONDS.toNanos(settings.maxStallMs));
  }

  /**
   * In a paused or starved JVM the timer may run first, with the question not yet sent or its
   * answer unread in the socket. So the agent gets its full time from the sending, and the socket
   * is read dry before the call expires. Without a stall this costs a round trip or two to Redis. A
   * silent Redis is no stall of ours, and gets only the grace.
   */
  private void checkOverdue(Question question, long giveUpAtNanos) {
    Inbox current = inbox;
    long graceNanos = MILLISECONDS.toNanos(settings.graceMs);
    long leftNanos = giveUpAtNanos - System.nanoTime();
    if (current == null || leftNanos <= 0 || current.silentNanos() >= graceNanos) {
      expire(question);
      return;
    }
    long owedNanos = MILLISECONDS.toNanos(settings.timeoutMs) - question.nanosSinceSent();
    long recheckNanos =
        Math.min(Math.min(graceNanos, leftNanos), owedNanos > 0 ? owedNanos : Long.MAX_VALUE);
    question.replaceDeadline(after(recheckNanos, () -> checkOverdue(question, giveUpAtNanos)));
    // While the agent is still owed time, the round trip serves only to reveal a silent Redis.
    current.afterBacklog(owedNanos > 0 ? () -> {} : () -> expire(question));
  }

  private void expire(Question question) {
    if (claim(question)) {
      breaker.recordTimeout(question.call.arrivedAtNanos, System.nanoTime());
      refuse(question, Fallback.TIMEOUT);
    }
  }

  private void fallBack(Question question, Fallback reason) {
    if (claim(question)) {
      refuse(question, reason);
    }
  }

  private boolean claim(Question question) {
    boolean won = pending.remove(question.call.id, question);
    if (won) {
      room.release();
    }
    return won;
  }

  private void refuse(Question question, Fallback reason) {
    settle(question, Decision.byFallback(question.call, reason));
  }

  private void settle(Question question, Decision decision) {
    counters.increment(decision.counter());
    question.complete(decision);
  }

  private Future<?> after(long delayNanos, Runnable step) {
    return timer.schedule(() -> counters.guard(step), delayNanos, NANOSECONDS);
  }
}
