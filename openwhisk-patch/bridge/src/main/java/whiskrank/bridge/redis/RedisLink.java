package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import whiskrank.bridge.placement.Inbox;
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
  private final HostLookup lookup;
  private final Thread thread = Threads.daemon("events", this::run);

  private volatile boolean closed;

  /** Null between sessions. */
  private volatile RedisSession watched;

  private String loggedProblem;

  /** {@code meanwhile} says in the log what happens without Redis. */
  RedisLink(Settings settings, String channel, Log log, String meanwhile) {
    this.settings = settings;
    this.channel = channel;
    this.log = log;
    this.meanwhile = meanwhile;
    this.lookup = new HostLookup(() -> InetAddress.getAllByName(settings.redis.host));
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
      session = new RedisSession(settings, lookup.addresses(), this::wake);
    } catch (Throwable error) {
      return error;
    }
    try {
      Inbox inbox = session.subscribe(channel, text -> guard(() -> receive(text)));
      watched = session;
      Step step = begin(session, inbox);
      loggedProblem = null;
      guard(() -> log.info("connected to Redis at " + settings.redis));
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

  /** Runs a step whose failure must not end the thread. */
  abstract void guard(Runnable step);

  /** Logs a problem once, however many attempts fail with it. */
  private void logProblem(Throwable failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    String problem =
        settings.redis.redact(cause.getClass().getSimpleName() + ": " + cause.getMessage());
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
