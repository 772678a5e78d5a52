package whiskrank.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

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
  private Peers.Objection objection;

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
    objection =
        peers.read(readReports(redis), questions.clock.millisAt(System.nanoTime())).orElse(null);
    if (objection == null) {
      outbox.resume();
    } else {
      Fallback reason = objection.isCertain ? Fallback.SHARED_PREFIX : Fallback.DISCONNECTED;
      // A rival with our id would have its calls taken for ours, and withdrawn.
      outbox.suspend(reason, !objection.rival.controller.equals(controller));
      questions.releaseAll(reason);
    }
    counters.guard(this::logChange);
  }

  synchronized void describeIn(JsonObject report) {
    peers.describeIn(report);
    if (objection != null && objection.isCertain && objection.isFirstHand) {
      report.add("rival", objection.rival.toJson());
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
    if (objection == null && loggedRival != null) {
      loggedRival = null;
      telemetry.info(prefix + " is no longer shared");
    } else if (objection != null
        && objection.isCertain
        && !objection.rival.toString().equals(loggedRival)) {
      loggedRival = objection.rival.toString();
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
