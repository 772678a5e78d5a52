package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.threads.Threads;

/** The connections that live and fail together: for events, for messages, and any more. */
final class RedisSession {
  /** How often {@link #watch} must be called in one period of allowed silence. */
  static final int WATCHES_PER_SILENCE = 4;

  private static final String STREAM_FIELD = "json";

  private final Settings settings;
  private final List<RedisConnection> connections = new CopyOnWriteArrayList<>();
  final RedisAddress server;
  private final InetAddress[] hosts;
  final RedisConnection events;
  private final Subscription subscription;
  private final Runnable onFailure;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  /** The arguments of XADD, except the last, which is the event. */
  private final byte[][] appendArguments;

  // These count calls of watch() and not time, so that a pause of this JVM is not blamed on Redis.
  private final AtomicInteger watchesSincePong = new AtomicInteger();
  private final AtomicInteger watchesSinceWrite = new AtomicInteger();

  /** Connects, or throws. The callback runs once, on whichever thread notices a later failure. */
  RedisSession(Settings settings, RedisAddress server, InetAddress[] hosts, Runnable onFailure)
      throws IOException {
    this.settings = settings;
    this.server = server;
    this.hosts = hosts;
    this.onFailure = onFailure;
    String maxLength = Integer.toString(settings.maxStreamEvents);
    appendArguments =
        Stream.of(settings.redisPrefix + ":events", "MAXLEN", "~", maxLength, "*", STREAM_FIELD)
            .map(argument -> argument.getBytes(UTF_8))
            .toArray(byte[][]::new);
    try {
      events = open();
      subscription = new Subscription(open(), this::fail);
    } catch (IOException | RuntimeException error) {
      connections.forEach(RedisConnection::close);
      throw error;
    }
  }

  /** The channel is named without the prefix. */
  Inbox subscribe(String channel, Consumer<String> onMessage) {
    subscription.subscribe(settings.redisPrefix + ":" + channel);
    Threads.daemon("answers", () -> subscription.listen(onMessage)).start();
    return subscription;
  }

  /**
   * Appends the texts to the stream in one round trip, and throws unless Redis took them all.
   * Returns their size in bytes.
   */
  long append(List<String> texts, Runnable onSent) {
    long bytes = 0;
    for (String text : texts) {
      byte[][] arguments = Arrays.copyOf(appendArguments, appendArguments.length + 1);
      arguments[appendArguments.length] = text.getBytes(UTF_8);
      bytes += arguments[appendArguments.length].length;
      events.sendCommand(Command.XADD, arguments);
    }
    events.flush();
    onSent.run();
    events.getMany(texts.size()).forEach(RedisConnection::accepted);
    watchesSinceWrite.set(0);
    return bytes;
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

  RedisConnection open() throws IOException {
    RedisConnection connection = RedisConnection.open(settings, server, hosts);
    connections.add(connection);
    // A Redis that refuses a client sends the reason as its first reply and then closes the
    // connection. This ping reads that reason.
    connection.ping();
    return connection;
  }
}
