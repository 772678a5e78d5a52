package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.settings.Settings;

/**
 * Bounds the event stream in bytes. XADD bounds only the number of events, which range from 150
 * bytes to megabytes, and a full Redis refuses it before it trims. Redis does the measuring, so
 * what other controllers and earlier processes have written counts too.
 */
final class StreamTrimmer {
  private static final long BYTES_PER_MB = 1 << 20;

  /** If something else has filled Redis, giving up the last events would gain nothing. */
  private static final long MIN_BUDGET_BYTES = BYTES_PER_MB;

  /**
   * The share of Redis's memory limit that may be filled. The rest is for checkpoints, model swaps,
   * readers' buffers and what is written between two checks.
   */
  private static final double USABLE_SHARE_OF_REDIS = 0.75;

  private static final int CHECKS_PER_BUDGET = 32;
  private static final double KEPT_SHARE_OF_BUDGET = 0.9;

  private final String key;
  private final long maxBytes;
  private final Consumer<String> onRefusal;
  private long budgetBytes;
  private long uncheckedBytes;

  /**
   * The callback gets Redis's error each time that Redis refuses a command as forbidden or unknown.
   */
  StreamTrimmer(Settings settings, Consumer<String> onRefusal) {
    this.key = settings.redisPrefix + ":events";
    this.maxBytes = settings.maxStreamMb * BYTES_PER_MB;
    this.onRefusal = onRefusal;
    this.budgetBytes = maxBytes;
  }

  /** Makes room before a session's first event, which is a snapshot and replaces all before it. */
  void begin(RedisConnection redis) {
    trim(redis, 0);
  }

  /**
   * Call this after each write. A trim keeps the newest event, since that may be a large snapshot
   * that the agent has yet to read.
   */
  void wrote(RedisConnection redis, long bytes) {
    uncheckedBytes += bytes;
    if (uncheckedBytes > budgetBytes / CHECKS_PER_BUDGET) {
      trim(redis, 1);
    }
  }

  private void trim(RedisConnection redis, long minEvents) {
    uncheckedBytes = 0;
    long bytes = measure(redis);
    budgetBytes = Math.min(maxBytes, Math.max(MIN_BUDGET_BYTES, roomBytes(redis) + bytes));
    // The newest events may be the largest, so a cut in proportion is not always enough.
    for (; bytes > budgetBytes; bytes = measure(redis)) {
      long events = number(run(redis, Command.XLEN, key));
      long kept = Math.max(minEvents, (long) (KEPT_SHARE_OF_BUDGET * events * budgetBytes / bytes));
      if (kept >= events || run(redis, Command.XTRIM, key, "MAXLEN", Long.toString(kept)) == null) {
        return;
      }
    }
  }

  /** Without SAMPLES 0, Redis would estimate from the oldest few events. */
  private long measure(RedisConnection redis) {
    return number(run(redis, Command.MEMORY, "USAGE", key, "SAMPLES", "0"));
  }

  /** How much more Redis can take. It is negative if Redis holds too much already. */
  private long roomBytes(RedisConnection redis) {
    Object reply = run(redis, Command.INFO, "memory");
    String info = reply == null ? "" : new String((byte[]) reply, UTF_8);
    long limitBytes = field(info, "maxmemory");
    return limitBytes == 0
        ? maxBytes
        : (long) (USABLE_SHARE_OF_REDIS * limitBytes) - field(info, "used_memory");
  }

  /** Null if the command is forbidden or disabled, which placement can do without. */
  private Object run(RedisConnection redis, Command command, String... arguments) {
    try {
      redis.sendCommand(command, arguments);
      return redis.getOne();
    } catch (JedisDataException error) {
      if (!RedisConnection.concernsOneCommand(error)) {
        throw error;
      }
      onRefusal.accept(error.getMessage());
      return null;
    }
  }

  private static long number(Object reply) {
    return reply == null ? 0 : (Long) reply;
  }

  private static long field(String info, String name) {
    Matcher line = Pattern.compile("^" + name + ":(\\d+)", Pattern.MULTILINE).matcher(info);
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }
}
