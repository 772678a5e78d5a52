package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** Redis's time of day, carried forward between readings by this JVM's monotonic clock. */
public final class RedisClock {
  private volatile long offsetNanos;

  /**
   * Redis read its clock between the two local moments. That bounds the offset, which moves only as
   * far as it must, so a slow round trip or a pause does not spoil a good estimate.
   */
  public void observe(long redisMicros, long askedAtNanos, long answeredAtNanos) {
    long redisNanos = MICROSECONDS.toNanos(redisMicros);
    offsetNanos =
        Math.max(redisNanos - answeredAtNanos, Math.min(offsetNanos, redisNanos - askedAtNanos));
  }

  /** Redis's time at a local moment. It is meaningless before the first {@link #observe}. */
  public long millisAt(long localNanos) {
    return NANOSECONDS.toMillis(localNanos + offsetNanos);
  }
}
