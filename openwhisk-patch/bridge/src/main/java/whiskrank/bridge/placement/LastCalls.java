package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.HOURS;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Something of each action's last call, for a while and within a bound. Any thread may use it. */
public final class LastCalls<Value> {
  static final long MAX_BYTES = 32 << 20;

  /** What a call's identity and ids take. */
  static final int BYTES_EACH = 2048;

  /** Beyond the longest gap that a keeper forecasts. */
  static final long MAX_AGE_NANOS = HOURS.toNanos(5);

  private final class Entry {
    final Value value;
    final long bytes;
    final long atNanos;

    Entry(Value value, long bytes, long atNanos) {
      this.value = value;
      this.bytes = bytes;
      this.atNanos = atNanos;
    }
  }

  /** The oldest first. */
  private final Map<String, Entry> byKey = new LinkedHashMap<>();

  private long totalBytes;

  public synchronized void put(String key, Value value, int bytes, long nowNanos) {
    Entry old = byKey.remove(key);
    Entry entry = new Entry(value, BYTES_EACH + (long) bytes, nowNanos);
    byKey.put(key, entry);
    totalBytes += entry.bytes - (old == null ? 0 : old.bytes);
    trim(nowNanos);
  }

  /** Null if it has none. */
  public synchronized Value get(String key, long nowNanos) {
    trim(nowNanos);
    Entry entry = byKey.get(key);
    return entry == null ? null : entry.value;
  }

  private void trim(long nowNanos) {
    for (Iterator<Entry> entries = byKey.values().iterator(); entries.hasNext(); ) {
      Entry oldest = entries.next();
      if (totalBytes <= MAX_BYTES && nowNanos - oldest.atNanos <= MAX_AGE_NANOS) {
        return;
      }
      totalBytes -= oldest.bytes;
      entries.remove();
    }
  }
}
