package whiskrank.bridge;

import java.util.Objects;

/** One activation, from the moment that it reached the plugin. */
final class Call {
  final String id;
  final Action action;

  /** Null if the host gives none. */
  final Lineage lineage;

  final long arrivedAtNanos = System.nanoTime();
  volatile boolean wasHeld;

  /** Set before the call is shared with another thread, as is the experiment. */
  long arrivedAtRedisMs;

  /** Null unless the call takes part in one. */
  Experiment experiment;

  /** From its arrival to the agent's first answer; negative without one. */
  volatile long answerNanos = -1;

  Call(String id, Action action) {
    this(id, action, null);
  }

  Call(String id, Action action, Lineage lineage) {
    this.lineage = lineage;
    this.id = Objects.requireNonNull(id, "id");
    this.action = Objects.requireNonNull(action, "action");
  }
}
