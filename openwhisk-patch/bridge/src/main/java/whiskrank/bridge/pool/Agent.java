package whiskrank.bridge.pool;

import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolCommand;

/** The agent, as a pool sees it. No method blocks. */
public interface Agent {
  void report(int poolMb, PoolChange change);

  /** The keeper that was in force when Redis was last read, or null. */
  Keeper keeper();

  /** It changes each time that Redis is read. */
  int confirmations();

  /** Whether the command was made for this run of the invoker, and only a moment ago. */
  boolean isCurrent(PoolCommand command);
}
