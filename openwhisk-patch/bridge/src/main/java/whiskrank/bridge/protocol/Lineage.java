package whiskrank.bridge.protocol;

/** The ids that the calls of one sequence, or of one driver action, have in common. */
public final class Lineage {
  private static final long FNV_OFFSET = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  /** The cause and the parent are null where the call has none. */
  final String cause;

  final String transaction;
  final String parent;

  /** A transaction's id can be a caller's own text, of any length, so only its hash is kept. */
  public Lineage(String cause, String transaction, String parent) {
    this.cause = cause;
    this.transaction = hash(transaction);
    this.parent = parent == null ? null : hash(parent);
  }

  private static String hash(String id) {
    long hash = FNV_OFFSET;
    for (int index = 0; index < id.length(); index++) {
      hash = (hash ^ id.charAt(index)) * FNV_PRIME;
    }
    return Long.toHexString(hash);
  }
}
