package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.peers.Peers;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.placement.Questions;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Telemetry;

/**
 * Takes the controller off a prefix that it shares with a rival, and puts it back when the rival
 * has gone. Two clusters both step aside: their samples, agents and roll-out cannot be told apart,
 * so not even the first to come could be served well.
 */
final class PrefixGuard {
  private final Settings settings;
  private final String controller;
  private final Peers peers;
  private final Outbox outbox;
  private final Questions questions;
  private final Counters counters;
  private final Telemetry telemetry;

  /** Null while the controller may use the prefix. */
  private Peers.Conflict conflict;

  private String loggedRival;
  private boolean hasLoggedRefusal;

  PrefixGuard(
      Settings settings,
      String controller,
      Installation installation,
      Outbox outbox,
      Questions questions,
      Counters counters,
      Telemetry telemetry) {
    this.settings = settings;
    this.controller = controller;
    this.peers = new Peers(controller, System.currentTimeMillis(), installation.clusterMark);
    this.outbox = outbox;
    this.questions = questions;
    this.counters = counters;
    this.telemetry = telemetry;
  }

  synchronized void check(RedisConnection redis) {
    conflict =
        peers.read(readReports(redis), questions.clock.millisAt(System.nanoTime())).orElse(null);
    if (conflict == null) {
      outbox.resume();
    } else {
      Fallback reason = conflict.isCertain ? Fallback.SHARED_PREFIX : Fallback.DISCONNECTED;
      // If the rival has our id, withdrawing our calls would make the agent forget its calls too.
      outbox.suspend(reason, !conflict.rival.controller.equals(controller));
      questions.releaseAll(reason);
    }
    counters.guard(this::logChange);
  }

  synchronized void describeIn(JsonObject report) {
    peers.describeIn(report);
    if (conflict != null && conflict.isCertain && conflict.isFirstHand) {
      report.add("rival", conflict.rival.toJson());
    }
  }

  private Map<String, String> readReports(RedisConnection redis) {
    String key = settings.redisPrefix + ":controllers";
    Map<String, String> reports = new HashMap<>();
    try {
      redis.sendCommand(Command.HGETALL, key);
      List<?> fields = (List<?>) redis.getOne();
      for (int index = 0; index < fields.size(); index += 2) {
        reports.put(text(fields.get(index)), text(fields.get(index + 1)));
      }
    } catch (JedisDataException refusal) {
      if (!RedisConnection.concernsOneCommand(refusal)) {
        throw refusal;
      }
      if (!hasLoggedRefusal) {
        hasLoggedRefusal = true;
        String reason = settings.redis.redact(refusal.getMessage());
        counters.guard(
            () ->
                telemetry.warn(
                    "cannot read " + key + " to look for a second cluster (" + reason + ")"));
      }
    }
    return reports;
  }

  private void logChange() {
    String prefix = "the prefix " + settings.redisPrefix + " at " + settings.redis;
    if (conflict == null && loggedRival != null) {
      loggedRival = null;
      telemetry.info(prefix + " is no longer shared");
    } else if (conflict != null
        && conflict.isCertain
        && !conflict.rival.toString().equals(loggedRival)) {
      loggedRival = conflict.rival.toString();
      telemetry.warn(
          loggedRival
              + " uses "
              + prefix
              + " too, so OpenWhisk's own algorithm places calls until it stops. Each cluster needs"
              + " its own WHISKRANK_REDIS_PREFIX, and each controller its own id");
    }
  }

  private static String text(Object bulk) {
    return new String((byte[]) bulk, UTF_8);
  }
}
