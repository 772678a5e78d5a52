package whiskrank.bridge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.placement.Drains;
import whiskrank.bridge.placement.InvokerTracker;
import whiskrank.bridge.placement.LastCalls;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.placement.Questions;
import whiskrank.bridge.placement.WarmUp;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Lineage;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Relay;
import whiskrank.bridge.redis.ControlPoller;
import whiskrank.bridge.redis.ControllerLink;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counter;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;
import whiskrank.bridge.telemetry.Reporter;
import whiskrank.bridge.telemetry.Telemetry;
import whiskrank.bridge.threads.Threads;

/**
 * The entry point through which a controller talks to the agent. Any thread may call its hooks,
 * such as {@link #decide} and {@link #placed}; they neither throw nor wait for Redis.
 */
public final class Bridge implements AutoCloseable {
  private static final int GAUGE_PERIOD_MS = 1000;
  private static final int DRAINS_PERIOD_MS = 250;
  private static final int MIN_TICK_MS = 10;

  public final Drains drains;

  private final Counters counters = new Counters();

  // Two timers, so that a slow log or metrics library cannot delay a deadline.
  private final ScheduledExecutorService deadlines = Threads.timer("deadlines");
  private final ScheduledExecutorService chores = Threads.timer("chores");

  private final Outbox outbox;
  private final InvokerTracker tracker;
  private final Questions questions;
  private final ControllerLink link;
  private final LastCalls<Relay.Sender> lastCalls = new LastCalls<>();

  private Bridge(
      Settings settings, String controller, Installation installation, Telemetry telemetry) {
    outbox = new Outbox(settings.maxQueuedEvents, counters);
    tracker = new InvokerTracker(outbox::invokersChanged);
    questions = new Questions(settings, outbox, counters, deadlines);
    drains = new Drains(tracker, outbox, () -> questions.clock.millisAt(System.nanoTime()));
    ControlPoller control =
        new ControlPoller(
            settings, controller, installation, outbox, questions, drains, counters, telemetry);
    link =
        new ControllerLink(
            settings, controller, outbox, questions, this::receive, control, counters, telemetry);
  }

  /** Starts a bridge that runs outside a controller. */
  public static Bridge start(Settings settings, String controller, Telemetry telemetry)
      throws InterruptedException {
    return start(settings, controller, Installation.NONE, telemetry);
  }

  /** Returns without waiting for Redis. Calls fall back until it can be reached. */
  public static Bridge start(
      Settings settings, String controller, Installation installation, Telemetry telemetry)
      throws InterruptedException {
    Bridge bridge = new Bridge(settings, controller, installation, telemetry);
    if (!settings.rollout.asksAboutEveryCall()) {
      telemetry.info("the roll-out starts as " + settings.rollout);
    }
    WarmUp.run(settings, bridge.deadlines);
    bridge.keepTimerAsleep(settings.timeoutMs);
    bridge.link.start();
    bridge.repeat(bridge.link.watchPeriodMs(), bridge.link::watch);
    bridge.repeat(
        settings.reportMs, new Reporter(bridge.counters, telemetry, settings.reportMs)::report);
    bridge.repeat(DRAINS_PERIOD_MS, bridge.drains::advance);
    bridge.repeat(GAUGE_PERIOD_MS, () -> telemetry.heldCalls(bridge.questions.heldCalls()));
    return bridge;
  }

  /**
   * Asks the agent where a call should run. The result always completes normally, after any hold
   * and possibly on a thread of the bridge, so continue on another. It never names an invoker that
   * is drained, or is listed with less memory than the action needs.
   *
   * @param action describes the call; if it throws, the call falls back
   * @param usable says whether an invoker may take the call when the answer comes; must not block
   */
  public CompletionStage<Decision> decide(
      String callId, Supplier<Action> action, IntPredicate usable) {
    return decide(callId, action, () -> null, Long.MAX_VALUE, usable, id -> true);
  }

  /**
   * The same, for a call that may be a stage of a workflow, or have its own limit on a hold.
   *
   * @param hasRoom says whether an invoker has a free slot for the call; must not block
   */
  public CompletionStage<Decision> decide(
      String callId,
      Supplier<Action> action,
      Supplier<Lineage> lineage,
      long holdLimitMs,
      IntPredicate usable,
      IntPredicate hasRoom) {
    try {
      Call call = new Call(callId, action.get(), lineage.get());
      call.holdLimitMs = holdLimitMs;
      tracker.noteCall(call.action);
      if (!call.action.wishes.ignored.isEmpty()) {
        counters.increment(Occurrence.BAD_ANNOTATION);
      }
      IntPredicate mayGo =
          id -> usable.test(id) && !tracker.isTooSmall(id, call.action) && !drains.isDrained(id);
      return questions.ask(call, mayGo, mayGo.and(id -> !drains.concerns(id)).and(hasRoom));
    } catch (Throwable error) {
      counters.recordError(error);
      counters.increment(Fallback.PLUGIN_ERROR);
      return CompletableFuture.completedFuture(Decision.byFallback(null, Fallback.PLUGIN_ERROR));
    }
  }

  /** Call this before the invoker is sent the call, or its completion could be reported first. */
  public void placed(Decision decision, int invoker) {
    counters.guard(
        () -> {
          // A call that could not be described cannot be reported either.
          if (decision.call != null) {
            questions.placed(decision, invoker);
          }
          if (drains.isDrained(invoker)) {
            counters.increment(Occurrence.DRAINED_INVOKER);
          }
        });
  }

  /**
   * Notes how an action's container can be prepared, in place of what its last call left.
   *
   * @param sender holds the call's identity, which so stays out of Redis; must not block
   * @param bytes roughly what it holds of the call's parameters
   */
  public void remember(Action action, Relay.Sender sender, int bytes) {
    if (!action.wishes.forbidsPreparing()) {
      counters.guard(() -> lastCalls.put(action.containerKey(), sender, bytes, System.nanoTime()));
    }
  }

  /** Counts a call that was refused because no invoker satisfies its hard rule. */
  public void refused() {
    counters.increment(Occurrence.UNSATISFIABLE);
  }

  /** Ignores a call that is not in flight, such as a health test or a second acknowledgement. */
  public void completed(String callId, Outcome outcome) {
    counters.guard(() -> questions.completed(callId, outcome));
  }

  /** Takes the whole list, in order of id. The last call wins, so make them one at a time. */
  public void invokersChanged(List<Invoker> invokers) {
    counters.guard(() -> tracker.list(invokers));
  }

  /**
   * Call this after every poll of the health topic, even one that brought no ping.
   *
   * @param hasBacklog whether the poll was full, so that more pings may be waiting
   */
  public void pingsRead(List<Integer> invokerIds, boolean hasBacklog) {
    counters.guard(() -> tracker.polled(invokerIds, hasBacklog, System.nanoTime()));
  }

  /** Call this when the health topic's consumer fails. */
  public void pingsUnreadable() {
    counters.guard(tracker::pollFailed);
  }

  public boolean isConnected() {
    return questions.isConnected();
  }

  /** The count since the start. */
  public long total(Counter counter) {
    return counters.total(counter);
  }

  /** Disconnects. Calls that await an answer or are held fall back, as do all later ones. */
  @Override
  public void close() {
    chores.shutdownNow();
    link.close();
    outbox.close();
    questions.disconnected();
    deadlines.shutdownNow();
  }

  private void receive(AgentMessage message) {
    Relay relay = message.relay;
    if (relay == null) {
      questions.receive(message);
      return;
    }
    Relay.Sender sender = lastCalls.get(relay.containerKey, System.nanoTime());
    if (sender == null) {
      counters.increment(Occurrence.UNKNOWN_ACTION);
    } else {
      sender.send(relay.invoker, relay.command);
    }
  }

  /**
   * A task that becomes the first in a timer's queue wakes the timer's thread. On an idle bridge,
   * every call's deadline would be that task. This keeps an empty task due sooner than any
   * deadline, so that no call pays for the wake-up.
   */
  private void keepTimerAsleep(int timeoutMs) {
    int periodMs = Math.max(MIN_TICK_MS, timeoutMs - 1);
    deadlines.scheduleWithFixedDelay(() -> {}, periodMs, periodMs, MILLISECONDS);
  }

  private void repeat(int periodMs, Runnable chore) {
    chores.scheduleWithFixedDelay(() -> counters.guard(chore), periodMs, periodMs, MILLISECONDS);
  }
}
