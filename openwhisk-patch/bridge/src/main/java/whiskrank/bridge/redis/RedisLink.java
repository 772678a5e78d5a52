package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.placement.Questions;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Occurrence;
import whiskrank.bridge.telemetry.Telemetry;
import whiskrank.bridge.threads.Threads;

/** The thread that keeps a session with Redis and sends the outbox through it. */
public final class RedisLink implements AutoCloseable {
  private static final long FIRST_RETRY_MS = 50;
  private static final long MAX_RETRY_MS = 1000;
  private static final long CLOSE_WAIT_MS = 2000;

  private final Settings settings;
  private final String controller;
  private final long epoch = System.currentTimeMillis();
  private final Outbox outbox;
  private final Questions questions;
  private final ControlPoller control;
  private final Counters counters;
  private final Telemetry telemetry;
  private final HostLookup lookup;
  private final Thread thread = Threads.daemon("events", this::run);

  private volatile boolean closed;

  /** Null between sessions. */
  private volatile RedisSession watched;

  private String loggedProblem;

  public RedisLink(
      Settings settings,
      String controller,
      Outbox outbox,
      Questions questions,
      ControlPoller control,
      Counters counters,
      Telemetry telemetry) {
    this.settings = settings;
    this.controller = controller;
    this.outbox = outbox;
    this.questions = questions;
    this.control = control;
    this.counters = counters;
    this.telemetry = telemetry;
    this.lookup = new HostLookup(() -> InetAddress.getAllByName(settings.redis.host));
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
      counters.guard(() -> logProblem(failure));
      try {
        // The jitter keeps several controllers from returning in step.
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
      session = new RedisSession(settings, lookup.addresses(), outbox::wake);
    } catch (Throwable error) {
      return error;
    }
    try {
      serve(session);
    } catch (Throwable error) {
      session.fail(error);
    }
    watched = null;
    if (questions.isConnected() && !closed) {
      counters.increment(Occurrence.CONNECTION_LOSS);
    }
    outbox.close();
    questions.disconnected();
    return session.failure();
  }

  private void serve(RedisSession session) throws InterruptedException {
    Inbox inbox =
        session.subscribe(
            controller, text -> counters.guard(() -> questions.receive(AgentMessage.parse(text))));
    watched = session;
    session.startControl(control);
    outbox.open();
    // Ask nothing until the snapshot is in: a full or read-only Redis still accepts connections.
    sendDue(session);
    questions.connected(inbox);
    loggedProblem = null;
    counters.guard(() -> telemetry.info("connected to Redis at " + settings.redis));
    while (session.failure() == null) {
      sendDue(session);
    }
  }

  private void sendDue(RedisSession session) throws InterruptedException {
    List<Outbox.Entry> batch = outbox.take(watchPeriodMs());
    if (batch.isEmpty()) {
      session.keepAlive();
      return;
    }
    try {
      session.write(batch, controller, epoch);
    } catch (RuntimeException error) {
      counters.add(Occurrence.DROPPED_EVENT, batch.size());
      throw error;
    }
  }

  /** Logs a problem once, however many attempts fail with it. */
  private void logProblem(Throwable failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    String problem =
        settings.redis.redact(cause.getClass().getSimpleName() + ": " + cause.getMessage());
    if (!problem.equals(loggedProblem)) {
      loggedProblem = problem;
      telemetry.warn(
          "cannot use Redis at "
              + settings.redis
              + " ("
              + problem
              + "); OpenWhisk's own algorithm places calls until it is back");
    }
  }
}
