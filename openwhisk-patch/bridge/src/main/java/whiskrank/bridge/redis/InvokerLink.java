package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.placement.RedisClock;
import whiskrank.bridge.pool.Agent;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolCommand;
import whiskrank.bridge.protocol.Rollout;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Log;
import whiskrank.bridge.telemetry.Reporter;

/** An invoker's link. It sends the pool's reports, and reads whether a keeper is in force. */
public final class InvokerLink extends RedisLink implements Agent {
  private static final long READ_PERIOD_MS = 500;
  private static final int MAX_BATCH = 256;

  /** A command that has been on its way for longer was made for a pool that is no more. */
  private static final long MAX_COMMAND_AGE_MS = 2000;

  private final int invoker;
  private final Consumer<PoolCommand> onCommand;
  private final Log log;
  private final BlockingQueue<String> reports;
  private final RedisClock clock = new RedisClock();

  private final AtomicInteger reads = new AtomicInteger();

  private volatile Keeper keeper;
  private volatile boolean isConnected;
  private long seq;
  private long readAtNanos;
  private boolean isSwitchedOff;

  /** The callback gets each command, null for a malformed one. It must not block. */
  public InvokerLink(Settings settings, int invoker, Consumer<PoolCommand> onCommand, Log log) {
    super(settings, "commands:" + invoker, log, "OpenWhisk's own rules keep the containers");
    this.invoker = invoker;
    this.onCommand = onCommand;
    this.log = log;
    this.reports = new LinkedBlockingQueue<>(settings.maxQueuedEvents);
  }

  /** A report that is dropped leaves a gap, and the agent then asks for the whole list. */
  @Override
  public void report(int poolMb, PoolChange change) {
    seq++;
    if (isConnected) {
      reports.offer(change.toJson(invoker, epoch, seq, poolMb));
    }
  }

  @Override
  public Keeper keeper() {
    return keeper;
  }

  @Override
  public int confirmations() {
    return reads.get();
  }

  @Override
  public boolean isCurrent(PoolCommand command) {
    long ageMs = clock.millisAt(System.nanoTime()) - command.atMs;
    return command.epoch == epoch && Math.abs(ageMs) <= MAX_COMMAND_AGE_MS;
  }

  @Override
  void receive(String text) {
    onCommand.accept(PoolCommand.parse(text));
  }

  @Override
  Step begin(RedisSession session, Inbox inbox) {
    session.events.requirePrimary();
    read(session);
    isConnected = true;
    onCommand.accept(PoolCommand.LIST);
    return () -> {
      send(session);
      if (NANOSECONDS.toMillis(System.nanoTime() - readAtNanos) >= READ_PERIOD_MS) {
        read(session);
      }
    };
  }

  /** The wait is short, and no call depends on it. */
  @Override
  void wake() {}

  @Override
  void ended(boolean isClosed) {
    isConnected = false;
    reports.clear();
  }

  @Override
  void guard(Runnable step) {
    try {
      step.run();
    } catch (Throwable error) {
      log.warn("internal error: " + Reporter.describe(error));
    }
  }

  private void send(RedisSession session) throws InterruptedException {
    String first = reports.poll(Math.min(READ_PERIOD_MS, watchPeriodMs()), MILLISECONDS);
    if (first == null) {
      session.keepAlive();
      return;
    }
    List<String> batch = new ArrayList<>(List.of(first));
    reports.drainTo(batch, MAX_BATCH);
    session.append(batch, () -> {});
  }

  /** The off switch is read here too, so that it holds whatever the agent does. */
  private void read(RedisSession session) {
    String prefix = settings.redisPrefix;
    List<String> texts =
        session.events.readWithTime(clock, prefix + ":keeper", prefix + ":rollout");
    if (texts.get(1) == null) {
      isSwitchedOff = false;
    } else {
      Rollout.parse(texts.get(1)).ifPresent(rollout -> isSwitchedOff = rollout.placesNoCall());
    }
    keeper = texts.get(0) == null || isSwitchedOff ? null : Keeper.parse(texts.get(0));
    readAtNanos = System.nanoTime();
    reads.incrementAndGet();
  }
}
