package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.JsonObject;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.placement.Drains;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.placement.Questions;
import whiskrank.bridge.protocol.Drain;
import whiskrank.bridge.protocol.Rollout;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Occurrence;
import whiskrank.bridge.telemetry.Telemetry;

/**
 * Reads the roll-out and the drains, and writes the controller's report, on a connection that no
 * call waits for. It outlives sessions, so that it can restore those keys to a Redis that has lost
 * them.
 */
public final class ControlPoller {
  private static final long READ_PERIOD_MS = 250;
  private static final int READS_PER_REPORT = 4;

  private final Settings settings;
  private final String controller;
  private final Installation installation;
  private final Outbox outbox;
  private final Questions questions;
  private final Counters counters;
  private final Telemetry telemetry;
  private final PrefixGuard guard;
  private final Drains drains;
  private final OperatorKey<Rollout> rolloutKey;
  private final OperatorKey<Map<Integer, Drain>> drainsKey;
  private final Set<String> refusedKeys = new HashSet<>();
  private final long startedAtNanos = System.nanoTime();
  private volatile boolean mayReadDrains = true;
  private boolean hasLoggedUntrimmed;
  private volatile boolean hasReported;

  public ControlPoller(
      Settings settings,
      String controller,
      Installation installation,
      Outbox outbox,
      Questions questions,
      Drains drains,
      Counters counters,
      Telemetry telemetry) {
    this.settings = settings;
    this.controller = controller;
    this.installation = installation;
    this.outbox = outbox;
    this.questions = questions;
    this.counters = counters;
    this.telemetry = telemetry;
    this.guard =
        new PrefixGuard(settings, controller, installation, outbox, questions, counters, telemetry);
    this.drains = drains;
    String prefix = settings.redisPrefix;
    this.rolloutKey =
        new OperatorKey<>(prefix + ":rollout", Rollout::parse, this::rollOut, this::ignoreRollout);
    this.drainsKey =
        new OperatorKey<>(prefix + ":drains", Drain::parseAll, drains::order, this::ignoreDrains);
  }

  /**
   * Runs before a session's first event, so that other controllers on the prefix can see this one's
   * report before its events.
   */
  void begin(RedisConnection redis) {
    read(redis);
    hasReported = writeReport(redis) != null;
  }

  /** Logs, once, that Redis refuses a command of the {@link StreamTrimmer}. */
  synchronized void cannotTrim(String reason) {
    if (!hasLoggedUntrimmed) {
      hasLoggedUntrimmed = true;
      warn("cannot keep the stream from filling Redis (" + settings.redis.redact(reason) + ")");
    }
  }

  /** Returns only by throwing, when the connection fails or is closed. */
  void poll(RedisConnection redis) throws InterruptedException {
    while (true) {
      for (int reads = 0; reads < READS_PER_REPORT; reads++) {
        Thread.sleep(READ_PERIOD_MS);
        read(redis);
      }
      Object added = writeReport(redis);
      // The last report is gone, so Redis was flushed, and the stream with it.
      if (hasReported && Long.valueOf(1).equals(added)) {
        outbox.requestSnapshot();
      }
      hasReported |= added != null;
      redis.requirePrimary();
    }
  }

  /** Reads all that decides whether a call may be asked about. */
  private void read(RedisConnection redis) {
    // This throws if the key may not be read, because the off switch would then not work.
    follow(redis, rolloutKey);
    readDrains(redis);
    guard.check(redis);
  }

  /** A Redis user that may not read this key can still place calls. Its report then says so. */
  private void readDrains(RedisConnection redis) {
    try {
      follow(redis, drainsKey);
      mayReadDrains = true;
    } catch (JedisDataException refusal) {
      if (!RedisConnection.concernsOneCommand(refusal)) {
        throw refusal;
      }
      if (mayReadDrains) {
        warn("may not read " + drainsKey.name + ", so no invoker can be drained");
      }
      mayReadDrains = false;
    }
  }

  private synchronized void follow(RedisConnection redis, OperatorKey<?> key) {
    key.follow(redis.readWithTime(questions.clock, key.name).get(0))
        .ifPresent(lost -> write(redis, Command.SET, key.name, lost, "NX"));
  }

  private void rollOut(Rollout next) {
    questions.rollOut(next);
    counters.guard(() -> telemetry.info("the roll-out is now " + next));
  }

  private void ignoreRollout() {
    counters.increment(Occurrence.BAD_ROLLOUT);
    warn(rolloutKey.name + " is malformed and ignored; the roll-out stays " + questions.rollout());
  }

  private void ignoreDrains() {
    counters.increment(Occurrence.BAD_DRAINS);
    warn(drainsKey.name + " is malformed and ignored; the drains stay as they are");
  }

  private Object writeReport(RedisConnection redis) {
    long nowMs = questions.clock.millisAt(System.nanoTime());
    JsonObject report = installation.report(nowMs, questions.rollout());
    report.addProperty("uptimeMs", NANOSECONDS.toMillis(System.nanoTime() - startedAtNanos));
    guard.describeIn(report);
    if (mayReadDrains) {
      report.add("drains", drains.report());
    }
    return write(
        redis, Command.HSET, settings.redisPrefix + ":controllers", controller, report.toString());
  }

  /**
   * Returns Redis's reply, or null if Redis refuses only this write, which placement can do
   * without. Throws if Redis is full or has become a replica, so that the session ends even while
   * no call arrives. The first argument is the key.
   */
  private synchronized Object write(RedisConnection redis, Command command, String... arguments) {
    String key = arguments[0];
    try {
      redis.sendCommand(command, arguments);
      Object reply = redis.getOne();
      refusedKeys.remove(key);
      return reply;
    } catch (JedisDataException refusal) {
      if (!RedisConnection.concernsOneCommand(refusal)) {
        throw refusal;
      }
      counters.increment(Occurrence.REFUSED_WRITE);
      if (refusedKeys.add(key)) {
        warn("cannot write " + key + " (" + settings.redis.redact(refusal.getMessage()) + ")");
      }
      return null;
    }
  }

  private void warn(String message) {
    counters.guard(() -> telemetry.warn(message));
  }
}
