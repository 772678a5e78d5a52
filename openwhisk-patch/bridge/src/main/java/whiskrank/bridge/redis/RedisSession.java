package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.threads.Threads;

/**
 * Three connections, for events, answers and {@link ControlPoller}, that live and fail together.
 */
final class RedisSession {
  /** How often {@link #watch} must be called in one period of allowed silence. */
  static final int WATCHES_PER_SILENCE = 4;

  private static final String STREAM_FIELD = "json";

  private final Settings settings;
  private final List<RedisConnection> connections = new ArrayList<>();
  private final RedisConnection events;
  private final RedisConnection answers;
  private final RedisConnection control;
  private final Subscription subscription;
  private final Runnable onFailure;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  /** The arguments of XADD, except the last, which is the event. */
  private final byte[][] appendArguments;

  // These count calls of watch() and not time, so that a pause of this JVM is not blamed on Redis.
  private final AtomicInteger watchesSincePong = new AtomicInteger();
  private final AtomicInteger watchesSinceWrite = new AtomicInteger();

  private StreamTrimmer trimmer;

  /** Connects, or throws. The callback runs once, on whichever thread notices a later failure. */
  RedisSession(Settings settings, InetAddress[] hosts, Runnable onFailure) throws IOException {
    this.settings = settings;
    this.onFailure = onFailure;
    String maxLength = Integer.toString(settings.maxStreamEvents);
    appendArguments =
        Stream.of(settings.redisPrefix + ":events", "MAXLEN", "~", maxLength, "*", STREAM_FIELD)
            .map(argument -> argument.getBytes(UTF_8))
            .toArray(byte[][]::new);
    try {
      events = open(hosts);
      answers = open(hosts);
      control = open(hosts);
    } catch (IOException | RuntimeException error) {
      connections.forEach(RedisConnection::close);
      throw error;
    }
    subscription = new Subscription(answers, this::fail);
  }

  Inbox subscribe(String controller, Consumer<String> onMessage) {
    subscription.subscribe(settings.redisPrefix + ":answers:" + controller);
    Threads.daemon("answers", () -> subscription.listen(onMessage)).start();
    return subscription;
  }

  /**
   * Trims the stream, reads the roll-out and writes the report once, and then keeps reading and
   * reporting on another thread.
   */
  void startControl(ControlPoller poller) {
    control.requirePrimary();
    trimmer = new StreamTrimmer(settings, poller::cannotTrim);
    trimmer.begin(events);
    poller.begin(control);
    Threads.daemon(
            "control",
            () -> {
              try {
                poller.poll(control);
              } catch (Throwable error) {
                fail(error);
              }
            })
        .start();
  }

  /** Appends the batch to the stream in one round trip, and throws unless Redis took it all. */
  void write(List<Outbox.Entry> batch, String controller, long epoch) {
    long bytes = 0;
    for (Outbox.Entry entry : batch) {
      byte[][] arguments = Arrays.copyOf(appendArguments, appendArguments.length + 1);
      arguments[appendArguments.length] = entry.toJson(controller, epoch).getBytes(UTF_8);
      bytes += arguments[appendArguments.length].length;
      events.sendCommand(Command.XADD, arguments);
    }
    events.flush();
    batch.forEach(entry -> entry.markSent());
    for (Object reply : events.getMany(batch.size())) {
      if (reply instanceof JedisDataException) {
        throw (JedisDataException) reply;
      }
    }
    watchesSinceWrite.set(0);
    trimmer.wrote(events, bytes);
  }

  /** Finds a dead connection while no call depends on it, and keeps a live one from idling out. */
  void keepAlive() {
    events.ping();
    watchesSinceWrite.set(0);
  }

  /** The watchdog. It covers writes too, because a socket's own timeout covers only reads. */
  void watch() {
    int silentWatches =
        Math.max(watchesSincePong.incrementAndGet(), watchesSinceWrite.incrementAndGet());
    if (silentWatches > WATCHES_PER_SILENCE) {
      fail(new JedisConnectionException("no reply for " + settings.redisSilenceMs + " ms"));
    } else {
      subscription.afterBacklog(() -> watchesSincePong.set(0));
    }
  }

  void fail(Throwable cause) {
    if (failure.compareAndSet(null, cause)) {
      connections.forEach(RedisConnection::close);
      onFailure.run();
    }
  }

  /** The first cause of failure, or null while the session works. */
  Throwable failure() {
    return failure.get();
  }

  private RedisConnection open(InetAddress[] hosts) throws IOException {
    RedisConnection connection = RedisConnection.open(settings, hosts);
    connections.add(connection);
    // A Redis that refuses a client sends the reason as its first reply and then closes the
    // connection. This ping reads that reason.
    connection.ping();
    return connection;
  }
}
