package whiskrank.bridge.pool;

import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.KeepTerms;

/** One container in the ledger. Its times are on a monotonic clock. */
final class Entry<Ref> {
  /** After a call's end, by when its container has had terms if it is to get any. */
  private static final long TERMS_DUE_MS = 1000;

  final long id;
  final Ref ref;
  final Action action;
  final String key;

  /** What {@code /init} was given beside the code. Null for a stem cell. */
  final Object initSettings;

  /** When its last call was dispatched, not when that ended. */
  long lastUsedMs;

  long idleSinceMs;
  KeepTerms terms;

  /** It is being prepared. */
  boolean isUnready;

  /** The calls that wait for it to be ready. */
  int claims;

  /** It was prepared, and has had no call. */
  boolean isUnused;

  /** It has paused itself, which it does only without a call, whatever the pool has counted. */
  boolean isPaused;

  Entry(long id, Ref ref, Action action, Object initSettings, long nowMs) {
    this.id = id;
    this.ref = ref;
    this.action = action;
    this.key = action.containerKey();
    this.initSettings = initSettings;
    this.lastUsedMs = nowMs;
    this.idleSinceMs = nowMs;
  }

  /** Without terms it goes last while they may be on their way, and first after that. */
  double costAt(long nowMs) {
    if (terms != null) {
      return terms.costAt(nowMs - lastUsedMs);
    }
    return nowMs - idleSinceMs < TERMS_DUE_MS ? -Double.MAX_VALUE : Double.MAX_VALUE;
  }
}
