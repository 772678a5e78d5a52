package whiskrank.bridge.placement;

/** The connection on which the agent's messages arrive. */
public interface Inbox {
  /**
   * Runs the step once every message that Redis holds for us now has been handled, or never if the
   * connection fails first. It does not block.
   */
  void afterBacklog(Runnable step);

  /**
   * How long such a step has waited with nothing heard from Redis. Zero if the delay is this JVM's
   * own.
   */
  default long silentNanos() {
    return 0;
  }
}
