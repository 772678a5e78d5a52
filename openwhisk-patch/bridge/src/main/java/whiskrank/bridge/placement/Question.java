package whiskrank.bridge.placement;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import whiskrank.bridge.placement.Deadlines.Deadline;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.telemetry.Fallback;

/** A call that awaits the agent's answer or, if it is held, its release. */
final class Question {
  final Call call;
  final CompletableFuture<Decision> decision = new CompletableFuture<>();

  /** The limit that the agent is told, counted from the call's arrival; 0 forbids a hold. */
  final int holdWithinMs;

  private final IntPredicate usable;
  private volatile Deadline deadline;
  private volatile boolean deadlineEnded;
  private volatile boolean sent;
  private volatile long sentAtNanos;

  Question(Call call, IntPredicate usable, int holdWithinMs) {
    this.call = call;
    this.usable = usable;
    this.holdWithinMs = holdWithinMs;
  }

  Decision choose(List<Integer> ranked, int standsMs) {
    for (int invoker : ranked) {
      if (usable.test(invoker)) {
        return Decision.byAgent(call, invoker, invoker == ranked.get(0) ? standsMs : 0);
      }
    }
    return Decision.byFallback(
        call, ranked.isEmpty() ? Fallback.DECLINED : Fallback.NO_USABLE_INVOKER);
  }

  /** The deadline of the first answer. Another thread may have ended it already. */
  void setDeadline(Deadline started) {
    deadline = started;
    if (deadlineEnded) {
      started.cancel();
    }
  }

  void endDeadline() {
    deadlineEnded = true;
    if (deadline != null) {
      deadline.cancel();
    }
  }

  void markSent() {
    sentAtNanos = System.nanoTime();
    sent = true;
  }

  /** How long ago the question was written to Redis, or 0 if it has not been yet. */
  long nanosSinceSent() {
    return sent ? System.nanoTime() - sentAtNanos : 0;
  }
}
