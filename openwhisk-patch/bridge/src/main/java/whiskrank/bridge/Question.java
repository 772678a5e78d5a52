package whiskrank.bridge;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntPredicate;

/** A call that awaits the agent's answer. */
final class Question {
  final Call call;
  final CompletableFuture<Decision> decision = new CompletableFuture<>();

  private final IntPredicate usable;
  private volatile Future<?> deadline;
  private volatile boolean sent;
  private volatile long sentAtNanos;

  Question(Call call, IntPredicate usable) {
    this.call = call;
    this.usable = usable;
  }

  Decision choose(List<Integer> ranked) {
    for (int invoker : ranked) {
      if (usable.test(invoker)) {
        return Decision.byAgent(call, invoker);
      }
    }
    return Decision.byFallback(
        call, ranked.isEmpty() ? Fallback.DECLINED : Fallback.NO_USABLE_INVOKER);
  }

  /** Keeps the timer's queue to the calls that still wait. */
  void replaceDeadline(Future<?> next) {
    deadline = next;
    if (decision.isDone()) {
      next.cancel(false);
    }
  }

  void complete(Decision verdict) {
    decision.complete(verdict);
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  void markSent() {
    sentAtNanos = System.nanoTime();
    sent = true;
  }

  /** How long the agent can have had the question. */
  long nanosSinceSent() {
    return sent ? System.nanoTime() - sentAtNanos : 0;
  }
}
