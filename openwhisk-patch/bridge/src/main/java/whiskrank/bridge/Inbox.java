package whiskrank.bridge;

/** The connection on which the agent's messages arrive. */
interface Inbox {
  /**
   * Runs the step once every message that Redis holds for us now has been handled, or never if the
   * connection fails first. It does not block.
   */
  void afterBacklog(Runnable step);

  /** How long Redis has kept such a step waiting. Zero while the delay is this JVM's own. */
  default long silentNanos() {
    return 0;
  }
}
