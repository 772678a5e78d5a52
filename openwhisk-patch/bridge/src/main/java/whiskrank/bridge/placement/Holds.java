package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import whiskrank.bridge.placement.Deadlines.Deadline;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Rollout;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Fallback;

/**
 * The calls that the agent has asked to keep waiting. A release, the call's limit, the agent's
 * silence and a lost connection may race for a call; whichever removes it from the table decides
 * it. Calls are decided outside the lock, because that runs the controller's code.
 */
final class Holds {
  private static final class Hold {
    final Question question;
    final Deadline limit;

    Hold(Question question, Deadline limit) {
      this.question = question;
      this.limit = limit;
    }
  }

  private final Settings settings;
  private final long heartbeatTimeoutNanos;
  private final Deadlines deadlines;
  private final BiConsumer<Question, Fallback> fallBack;
  private final Map<String, Hold> held = new HashMap<>();
  private final HoldQuota quota;

  private boolean open;
  private long lastSignOfLifeAtNanos;

  /** Null while no call is held, because the agent then sends no heartbeat. */
  private Deadline silence;

  Holds(Settings settings, Deadlines deadlines, BiConsumer<Question, Fallback> fallBack) {
    this.settings = settings;
    this.heartbeatTimeoutNanos = MILLISECONDS.toNanos(settings.heartbeatTimeoutMs);
    this.deadlines = deadlines;
    this.fallBack = fallBack;
    this.quota = new HoldQuota(settings.maxHeld);
  }

  /** How long a call that arrives now could be held. It reserves nothing. */
  synchronized int limitMs(Call call) {
    return hasRoomFor(call) ? (int) Math.min(settings.maxHoldMs, call.holdLimitMs) : 0;
  }

  /** Starts holding the call, or returns false if it must be placed now. */
  synchronized boolean offer(Question question) {
    Call call = question.call;
    long waitedNanos = System.nanoTime() - call.arrivedAtNanos;
    long leftNanos = MILLISECONDS.toNanos(question.holdWithinMs) - waitedNanos;
    if (leftNanos <= 0 || !hasRoomFor(call) || held.containsKey(call.id)) {
      return false;
    }
    // The timers come first: if one cannot start, the caller still owns the call.
    if (silence == null) {
      restartSilence();
    }
    Deadline limit = deadlines.start(leftNanos, () -> expire(call.id));
    call.wasHeld = true;
    held.put(call.id, new Hold(question, limit));
    quota.take(call.action.caller);
    return true;
  }

  synchronized boolean contains(String callId) {
    return held.containsKey(callId);
  }

  synchronized int count() {
    return held.size();
  }

  /** Places the held calls that the roll-out does not give to the agent. */
  void release(Rollout rollout) {
    takeOldestFirst(call -> rollout.exclusion(call) != null)
        .forEach(question -> fallBack.accept(question, rollout.exclusion(question.call)));
  }

  void releaseAll(Fallback reason) {
    takeOldestFirst(call -> true).forEach(question -> fallBack.accept(question, reason));
  }

  /** Hands the call back to be decided, or returns null if it is not held. */
  synchronized Question take(String callId) {
    Hold hold = held.remove(callId);
    if (hold == null) {
      return null;
    }
    quota.giveBack(hold.question.call.action.caller);
    hold.limit.cancel();
    if (held.isEmpty()) {
      silence.cancel();
      silence = null;
    }
    return hold.question;
  }

  synchronized void recordSignOfLife() {
    if (silence != null) {
      restartSilence();
    }
  }

  synchronized void open() {
    open = true;
  }

  /** Places every held call, and holds no more until it is opened. */
  void close() {
    List<Question> abandoned;
    synchronized (this) {
      open = false;
      abandoned = takeOldestFirst(call -> true);
    }
    abandoned.forEach(question -> fallBack.accept(question, Fallback.DISCONNECTED));
  }

  private boolean hasRoomFor(Call call) {
    return open && quota.hasRoomFor(call.action.caller);
  }

  private void restartSilence() {
    Deadline previous = silence;
    lastSignOfLifeAtNanos = System.nanoTime();
    silence = deadlines.start(heartbeatTimeoutNanos, this::giveUpOnAgent);
    if (previous != null) {
      previous.cancel();
    }
  }

  private void expire(String callId) {
    Question question = take(callId);
    if (question != null) {
      fallBack.accept(question, Fallback.HOLD_EXPIRED);
    }
  }

  private void giveUpOnAgent() {
    List<Question> abandoned;
    synchronized (this) {
      // A heartbeat or a hold arrived just before this took the lock, and restarted the timeout.
      if (System.nanoTime() - lastSignOfLifeAtNanos < heartbeatTimeoutNanos) {
        return;
      }
      abandoned = takeOldestFirst(call -> true);
    }
    abandoned.forEach(question -> fallBack.accept(question, Fallback.AGENT_SILENT));
  }

  private synchronized List<Question> takeOldestFirst(Predicate<Call> wanted) {
    List<Question> all = new ArrayList<>();
    for (Hold hold : List.copyOf(held.values())) {
      if (wanted.test(hold.question.call)) {
        all.add(take(hold.question.call.id));
      }
    }
    all.sort((one, other) -> Long.signum(one.call.arrivedAtNanos - other.call.arrivedAtNanos));
    return all;
  }
}
