package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.function.IntPredicate;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Rollout;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/**
 * The calls that await an answer. An answer, a deadline and a lost connection may race for a call;
 * whichever removes it from the table decides it, or hands it to {@link Holds}.
 */
public final class Questions {
  public final RedisClock clock = new RedisClock();

  private final Settings settings;
  private final Outbox outbox;
  private final Counters counters;
  private final Deadlines deadlines;
  private final Holds holds;
  private final CircuitBreaker breaker;
  private final Semaphore room;
  private final StandingAnswers standing = new StandingAnswers();
  private final ConcurrentMap<String, Question> pending = new ConcurrentHashMap<>();

  /** Null while Redis is disconnected. */
  private volatile Inbox inbox;

  private volatile Rollout rollout;

  public Questions(
      Settings settings, Outbox outbox, Counters counters, ScheduledExecutorService timer) {
    this.settings = settings;
    this.outbox = outbox;
    this.counters = counters;
    this.deadlines = new Deadlines(settings, counters, timer, () -> inbox);
    this.holds = new Holds(settings, deadlines, this::refuse);
    this.breaker =
        new CircuitBreaker(settings.breakerTimeouts, MILLISECONDS.toNanos(settings.breakerProbeMs));
    this.room = new Semaphore(settings.maxPendingCalls);
    this.rollout = settings.rollout;
  }

  /**
   * @param isFree says whether a standing answer for that invoker may be followed
   */
  public CompletableFuture<Decision> ask(Call call, IntPredicate usable, IntPredicate isFree) {
    // Read this before the roll-out. A session reads the roll-out before it sets the inbox, so a
    // call that sees the connection also sees the roll-out that came with it.
    boolean connected = inbox != null;
    Rollout current = rollout;
    call.arrivedAtRedisMs = clock.millisAt(call.arrivedAtNanos);
    call.experiment = current.experimentOf(call);
    Fallback exclusion = current.exclusion(call);
    Fallback suspension = outbox.suspension();
    Question question = new Question(call, usable, holds.limitMs(call));
    if (exclusion != null) {
      if (exclusion == Fallback.SHADOW) {
        outbox.arrivedInShadow(call, settings.timeoutMs);
      }
      refuse(question, exclusion);
    } else if (!connected) {
      refuse(question, Fallback.DISCONNECTED);
    } else if (suspension != null) {
      refuse(question, suspension);
    } else if (followsStandingAnswer(question, isFree)) {
      counters.increment(Occurrence.STANDING_ANSWER);
    } else if (!breaker.permits(call.arrivedAtNanos)) {
      refuse(question, Fallback.BREAKER_OPEN);
    } else if (!room.tryAcquire()) {
      refuse(question, Fallback.OVERLOADED);
    } else if (holds.contains(call.id) || pending.putIfAbsent(call.id, question) != null) {
      room.release();
      refuse(question, Fallback.PLUGIN_ERROR);
    } else {
      send(question);
    }
    return question.decision;
  }

  public void placed(Decision decision, int invoker) {
    standing.placed(decision, System.nanoTime());
    outbox.placed(decision.call, invoker, decision.fallback().orElse(null));
  }

  public void completed(String callId, Outcome outcome) {
    // A call that waits here may be waiting for this very slot.
    boolean canWait = standing.completed(callId, outcome) && pending.isEmpty() && heldCalls() == 0;
    outbox.completed(callId, outcome, canWait);
  }

  public void receive(AgentMessage message) {
    switch (message.kind) {
      case ANSWER:
      case GUARD:
        answer(message);
        break;
      case HOLD:
        hold(message);
        break;
      case HEARTBEAT:
        holds.recordSignOfLife();
        break;
      case TAKEOVER:
        breaker.recordTakeover(System.nanoTime());
        break;
      case SNAPSHOT_REQUEST:
        outbox.requestSnapshot();
        break;
      case PREPARE:
        break;
      case BAD:
        counters.increment(Occurrence.BAD_MESSAGE);
        if (message.callId != null) {
          rejectAnswer(message.callId);
        }
        break;
    }
  }

  public Rollout rollout() {
    return rollout;
  }

  public void rollOut(Rollout next) {
    rollout = next;
    holds.release(next);
  }

  public int heldCalls() {
    return holds.count();
  }

  public void connected(Inbox inbox) {
    breaker.close();
    holds.open();
    this.inbox = inbox;
  }

  /**
   * Makes every waiting call fall back. Close the outbox first, so that it refuses any question
   * that is asked while this runs.
   */
  public void disconnected() {
    inbox = null;
    holds.close();
    pending.values().forEach(question -> fallBack(question, Fallback.DISCONNECTED));
  }

  /**
   * Makes every waiting call fall back. Suspend the outbox first, so that it refuses any question
   * that is asked while this runs.
   */
  public void releaseAll(Fallback reason) {
    pending.values().forEach(question -> fallBack(question, reason));
    holds.releaseAll(reason);
  }

  public boolean isConnected() {
    return inbox != null;
  }

  private boolean followsStandingAnswer(Question question, IntPredicate isFree) {
    OptionalInt invoker = standing.take(question.call, isFree);
    if (invoker.isPresent()) {
      question.call.isStanding = true;
      settle(question, Decision.byAgent(question.call, invoker.getAsInt(), 0));
    }
    return invoker.isPresent();
  }

  private void send(Question question) {
    try {
      long timeoutNanos = MILLISECONDS.toNanos(settings.timeoutMs);
      // The agent gets its full time from the sending, however late that was.
      question.setDeadline(
          deadlines.start(
              timeoutNanos,
              () -> timeoutNanos - question.nanosSinceSent(),
              () -> expire(question)));
      outbox.offerQuestion(question, settings.timeoutMs).ifPresent(why -> fallBack(question, why));
    } catch (Throwable error) {
      counters.recordError(error);
      fallBack(question, Fallback.PLUGIN_ERROR);
    }
  }

  /** A first answer, or the release of a held call. */
  private void answer(AgentMessage message) {
    Question question = claim(message.callId);
    if (question != null) {
      recordAnswer(question);
    } else {
      question = holds.take(message.callId);
    }
    if (question != null) {
      follow(question, message);
    } else {
      counters.increment(Occurrence.LATE_ANSWER);
    }
  }

  private void hold(AgentMessage message) {
    holds.recordSignOfLife();
    Question question = claim(message.callId);
    if (question != null) {
      recordAnswer(question);
      follow(question, message);
    } else if (!holds.contains(message.callId)) {
      counters.increment(Occurrence.LATE_ANSWER);
    }
  }

  private void recordAnswer(Question question) {
    question.call.answerNanos = System.nanoTime() - question.call.arrivedAtNanos;
    breaker.close();
  }

  private void follow(Question question, AgentMessage message) {
    try {
      if (message.kind == AgentMessage.Kind.HOLD) {
        if (holds.offer(question)) {
          counters.increment(Occurrence.HOLD);
          // The roll-out may have changed since the question, and missed this call.
          Rollout current = rollout;
          if (current.exclusion(question.call) != null) {
            holds.release(current);
          }
          return;
        }
        counters.increment(Occurrence.HOLD_REFUSED);
      }
      if (message.kind == AgentMessage.Kind.GUARD) {
        refuse(question, Fallback.GUARD);
      } else {
        settle(question, question.choose(message.ranked, message.standsMs));
      }
    } catch (Throwable error) {
      counters.recordError(error);
      refuse(question, Fallback.PLUGIN_ERROR);
    }
  }

  private void rejectAnswer(String callId) {
    Question question = claim(callId);
    if (question == null) {
      question = holds.take(callId);
    }
    if (question != null) {
      refuse(question, Fallback.BAD_ANSWER);
    }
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

  /** Returns null unless the call awaited its first answer. */
  private Question claim(String callId) {
    Question question = pending.get(callId);
    return question != null && claim(question) ? question : null;
  }

  private boolean claim(Question question) {
    boolean won = pending.remove(question.call.id, question);
    if (won) {
      room.release();
      question.endDeadline();
    }
    return won;
  }

  private void refuse(Question question, Fallback reason) {
    settle(question, Decision.byFallback(question.call, reason));
  }

  private void settle(Question question, Decision decision) {
    counters.increment(decision.counter());
    question.decision.complete(decision);
  }
}
