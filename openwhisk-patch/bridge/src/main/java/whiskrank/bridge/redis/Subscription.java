package whiskrank.bridge.redis;

import static whiskrank.bridge.redis.RedisConnection.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;
import whiskrank.bridge.placement.Inbox;

/**
 * The channel on which the agent writes. Redis replies in order, so the reply to a PING shows both
 * that the connection lives and that everything published before it has been read. Only one PING is
 * out at a time, so writing one cannot block on a full socket.
 */
final class Subscription implements Inbox {
  private final RedisConnection connection;
  private final Consumer<Throwable> onFailure;

  private List<Runnable> awaitingThisPong = new ArrayList<>();
  private List<Runnable> awaitingNextPong = new ArrayList<>();
  private volatile boolean reading;
  private volatile long lastTrafficAtNanos;

  Subscription(RedisConnection connection, Consumer<Throwable> onFailure) {
    this.connection = connection;
    this.onFailure = onFailure;
  }

  /** Returns once Redis has confirmed, so that no answer to a later question can be missed. */
  void subscribe(String channel) {
    connection.sendCommand(Command.SUBSCRIBE, channel);
    connection.getOne();
    // From here on the session's watchdog bounds the wait.
    connection.setTimeoutInfinite();
  }

  /** Hands over each message until the connection fails. */
  void listen(Consumer<String> onMessage) {
    try {
      while (true) {
        reading = true;
        List<?> reply = (List<?>) connection.getUnflushedObject();
        reading = false;
        lastTrafficAtNanos = System.nanoTime();
        String kind = text(reply.get(0));
        if (kind.equals("message")) {
          onMessage.accept(text(reply.get(2)));
        } else if (kind.equals("pong")) {
          takeStepsAndPingAgain().forEach(Runnable::run);
        }
      }
    } catch (Throwable error) {
      onFailure.accept(error);
    }
  }

  @Override
  public synchronized void afterBacklog(Runnable step) {
    if (awaitingThisPong.isEmpty()) {
      awaitingThisPong.add(step);
      ping();
    } else {
      awaitingNextPong.add(step);
    }
  }

  @Override
  public synchronized long silentNanos() {
    // The clock is read first, so that a pause in this method cannot pass for silence.
    long nowNanos = System.nanoTime();
    if (awaitingThisPong.isEmpty() || connection.hasUnreadBytes() || !reading) {
      return 0;
    }
    return Math.max(0, nowNanos - lastTrafficAtNanos);
  }

  private synchronized List<Runnable> takeStepsAndPingAgain() {
    List<Runnable> due = awaitingThisPong;
    awaitingThisPong = awaitingNextPong;
    awaitingNextPong = new ArrayList<>();
    if (!awaitingThisPong.isEmpty()) {
      ping();
    }
    return due;
  }

  private void ping() {
    try {
      connection.sendCommand(Command.PING);
      connection.flush();
      lastTrafficAtNanos = System.nanoTime();
    } catch (JedisException error) {
      onFailure.accept(error);
    }
  }
}
