package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.ThreadLocalRandom;
import redis.clients.jedis.exceptions.JedisConnectionException;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Log;
import whiskrank.bridge.threads.Threads;

/** The thread that keeps a session with Redis, and begins another whenever one fails. */
public abstract class RedisLink implements AutoCloseable {
  private static final long FIRST_RETRY_MS = 50;
  private static final long MAX_RETRY_MS = 1000;
  private static final long CLOSE_WAIT_MS = 2000;

  final Settings settings;
  final long epoch = System.currentTimeMillis();
  private final String channel;
  private final Log log;
  private final String meanwhile;
  private final Thread thread = Threads.daemon("events", this::run);

  /** Null if the URL names the server itself. */
  private final PrimaryWatch primaryWatch;

  private volatile boolean closed;

  /** Null between sessions. */
  private volatile RedisSession watched;

  private String loggedProblem;
  private String lookedUpHost;
  private HostLookup lookup;

  /** {@code meanwhile} says in the log what happens without Redis. */
  RedisLink(Settings settings, String channel, Log log, String meanwhile) {
    this.settings = settings;
    this.channel = channel;
    this.log = log;
    this.meanwhile = meanwhile;
    this.primaryWatch =
        settings.redis.sentinels.isEmpty()
            ? null
            : new PrimaryWatch(settings, log, this::guard, this::leaveIfReplaced);
  }

  /** Takes each message of the channel. */
  abstract void receive(String text);

  /** Returns the step that is then repeated until the session fails. */
  abstract Step begin(RedisSession session, Inbox inbox) throws IOException, InterruptedException;

  /** Cuts short the step's wait for something to send. */
  abstract void wake();

  abstract void ended(boolean isClosed);

  interface Step {
    void run() throws InterruptedException;
  }

  public void start() {
    if (primaryWatch != null) {
      primaryWatch.start();
    }
    thread.start();
  }

  public int watchPeriodMs() {
    return settings.redisSilenceMs / RedisSession.WATCHES_PER_SILENCE;
  }

  public void watch() {
    RedisSession session = watched;
    if (session != null) {
      session.watch();
    }
  }

  @Override
  public void close() {
    closed = true;
    if (primaryWatch != null) {
      primaryWatch.close();
    }
    RedisSession session = watched;
    if (session != null) {
      session.fail(new InterruptedException("closed"));
    }
    thread.interrupt();
    try {
      thread.join(CLOSE_WAIT_MS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    long retryMs = FIRST_RETRY_MS;
    while (!closed) {
      long startedAtNanos = System.nanoTime();
      Throwable failure = runSession();
      if (closed) {
        return;
      }
      if (RedisConnection.meansReplica(failure)) {
        lookup.preferNext();
      }
      // Reset the back-off only after a session that lasted, even if a shorter one connected.
      if (NANOSECONDS.toMillis(System.nanoTime() - startedAtNanos) > MAX_RETRY_MS) {
        retryMs = FIRST_RETRY_MS;
      }
      guard(() -> logProblem(failure));
      try {
        // The jitter keeps several plugins from returning in step.
        Thread.sleep(ThreadLocalRandom.current().nextLong(retryMs / 2, retryMs + 1));
      } catch (InterruptedException interrupted) {
        return;
      }
      retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
    }
  }

  /** Returns what ended the session. */
  private Throwable runSession() {
    RedisSession session;
    try {
      RedisAddress server = primaryWatch == null ? settings.redis : primaryWatch.awaitPrimary();
      session = new RedisSession(settings, server, addressesOf(server.host), this::wake);
    } catch (Throwable error) {
      return error;
    }
    try {
      Inbox inbox = session.subscribe(channel, text -> guard(() -> receive(text)));
      watched = session;
      // The sentinels may have named another while this session was connecting.
      leaveIfReplaced();
      Step step = begin(session, inbox);
      loggedProblem = null;
      guard(() -> log.info("connected to Redis at " + session.server));
      while (session.failure() == null) {
        step.run();
      }
    } catch (Throwable error) {
      session.fail(error);
    }
    watched = null;
    ended(closed);
    return session.failure();
  }

  /** A new host gets a new lookup, which cannot fall back on the old host's addresses. */
  private InetAddress[] addressesOf(String host) throws IOException, InterruptedException {
    if (!host.equals(lookedUpHost)) {
      lookedUpHost = host;
      lookup = new HostLookup(() -> InetAddress.getAllByName(host));
    }
    return lookup.addresses();
  }

  /** A primary that is cut off from the sentinels goes on serving, and is never demoted. */
  private void leaveIfReplaced() {
    RedisSession session = watched;
    RedisAddress primary = primaryWatch == null ? null : primaryWatch.primary();
    if (session != null && primary != null && !primary.isSameServer(session.server)) {
      session.fail(new JedisConnectionException("the sentinels name a new primary, " + primary));
    }
  }

  /** Runs a step whose failure must not end the thread. */
  abstract void guard(Runnable step);

  /** Logs a problem once, however many attempts fail with it. */
  private void logProblem(Throwable failure) {
    String problem = RedisConnection.describe(failure, settings.redis);
    if (!problem.equals(loggedProblem)) {
      loggedProblem = problem;
      log.warn(
          "cannot use Redis at "
              + settings.redis
              + " ("
              + problem
              + "); "
              + meanwhile
              + " until it is back");
    }
  }
}
