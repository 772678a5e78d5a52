package whiskrank.bridge.pool;

import whiskrank.bridge.protocol.Action;

/** OpenWhisk's pool, which has the real containers. {@code Ref} is its handle for one. */
public interface Host<Ref> {
  /** The invoker's memory, less that of the stem cells which are not in the ledger. */
  int poolMb();

  /** Whether calls wait in the run buffer. */
  boolean hasQueue();

  /** Whether the container is ready and has no call. */
  boolean isIdle(Ref container);

  void remove(Ref container);

  /** Unpauses the container, or puts off its pause. */
  void resume(Ref container);

  /** Whether the invoker has the stem cell's runtime, and allows its size. */
  boolean allows(Action cell);

  Ref startStemCell(Action cell);

  /** Puts the manifest's stem cells into the ledger, or takes them back and makes them up. */
  void handOverStemCells(boolean toKeeper);
}
