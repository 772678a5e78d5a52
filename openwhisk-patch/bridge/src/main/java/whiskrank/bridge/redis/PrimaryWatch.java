package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.exceptions.JedisConnectionException;
import whiskrank.bridge.redis.SentinelClient.Answer;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Log;
import whiskrank.bridge.threads.Threads;

/**
 * Keeps asking all the sentinels where the primary is, each on a thread of its own, and believes
 * the newest answer. Jedis's own support asks them in turn and believes the first, so a frozen
 * sentinel delays it and a cut-off one misleads it. It also cannot start while none answers.
 */
final class PrimaryWatch {
  private static final long POLL_PERIOD_MS = 500;

  /**
   * An answer outlasts a short loss of its sentinel, so that an outdated one cannot lead back to an
   * old primary. It does not last for ever, because sentinels that are set up anew start at epoch
   * 0.
   */
  private static final long ANSWER_LIFETIME_NANOS = SECONDS.toNanos(10);

  private final List<SentinelClient> clients;
  private final Log log;
  private final Consumer<Runnable> guard;
  private final Runnable onAnswer;
  private final Map<SentinelClient, Answer> answers = new HashMap<>();
  private final Map<SentinelClient, String> problems = new HashMap<>();

  private volatile RedisAddress primary;
  private volatile boolean closed;

  /** {@code guard} runs the steps whose failure must not end a thread. */
  PrimaryWatch(Settings settings, Log log, Consumer<Runnable> guard, Runnable onAnswer) {
    this.clients =
        settings.redis.sentinels.stream()
            .map(address -> new SentinelClient(settings, address))
            .collect(toList());
    this.log = log;
    this.guard = guard;
    this.onAnswer = onAnswer;
  }

  void start() {
    clients.forEach(client -> Threads.daemon("sentinel", () -> follow(client)).start());
  }

  /** The last one named, even if no sentinel answers now. Null before the first answer. */
  RedisAddress primary() {
    return primary;
  }

  /** Waits for the first answer, and throws once every sentinel has failed to give one. */
  synchronized RedisAddress awaitPrimary() throws InterruptedException {
    while (primary == null && problems.size() < clients.size()) {
      wait();
    }
    if (primary == null) {
      throw new JedisConnectionException(
          clients.stream()
              .map(client -> client.address + ": " + problems.get(client))
              .collect(joining("; ", "no sentinel names the primary: ", "")));
    }
    return primary;
  }

  /** Each thread ends at its next turn. */
  void close() {
    closed = true;
    clients.forEach(SentinelClient::close);
  }

  private void follow(SentinelClient client) {
    try {
      while (!closed) {
        poll(client);
        Thread.sleep(POLL_PERIOD_MS);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    } finally {
      // It may have connected just after close().
      client.close();
    }
  }

  private void poll(SentinelClient client) throws InterruptedException {
    try {
      if (noteAnswer(client, client.ask())) {
        guard.accept(() -> log.info("the sentinel at " + client.address + " answers again"));
      }
      guard.accept(onAnswer);
    } catch (IOException | RuntimeException | Error error) {
      String problem = RedisConnection.describe(error, client.address);
      if (noteProblem(client, problem) && !closed) {
        guard.accept(
            () -> log.warn("cannot use the sentinel at " + client.address + " (" + problem + ")"));
      }
    }
  }

  /** Returns whether the sentinel had been failing. */
  private synchronized boolean noteAnswer(SentinelClient client, Answer answer) {
    answers.put(client, answer);
    answers.values().removeIf(old -> answer.atNanos - old.atNanos > ANSWER_LIFETIME_NANOS);
    // A tie goes to the present primary, since sentinels may name one server in different ways.
    Comparator<Answer> byNewness =
        Comparator.<Answer>comparingLong(one -> one.configEpoch)
            .thenComparing(one -> one.primary.isSameServer(primary));
    primary = answers.values().stream().max(byNewness).orElseThrow().primary;
    notifyAll();
    return problems.remove(client) != null;
  }

  /** Returns whether the sentinel has just begun to fail. */
  private synchronized boolean noteProblem(SentinelClient client, String problem) {
    notifyAll();
    return problems.put(client, problem) == null;
  }
}
