package whiskrank.bridge.protocol;

import java.util.Objects;

/** One activation, from the moment that it reached the plugin. */
public final class Call {
  public final String id;
  public final Action action;

  /** Null if the controller gives none. */
  final Lineage lineage;

  public final long arrivedAtNanos = System.nanoTime();
  public volatile boolean wasHeld;

  /** It follows a standing answer, so the agent has not heard of its arrival. */
  public volatile boolean isStanding;

  /** This and the next two are set before the call is shared with another thread. */
  public long arrivedAtRedisMs;

  /** The longest hold that its caller can bear, whatever the settings allow. */
  public long holdLimitMs = Long.MAX_VALUE;

  /** Null unless the call takes part in an experiment. */
  public Experiment experiment;

  /** From its arrival to the agent's first answer; negative without one. */
  public volatile long answerNanos = -1;

  public Call(String id, Action action, Lineage lineage) {
    this.lineage = lineage;
    this.id = Objects.requireNonNull(id, "id");
    this.action = Objects.requireNonNull(action, "action");
  }
}
