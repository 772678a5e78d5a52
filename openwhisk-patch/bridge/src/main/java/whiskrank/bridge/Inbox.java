package whiskrank.bridge;

/** The connection on which the agent's messages arrive. */
interface Inbox {
  /**
   * Runs the step once every message that Redis holds for us now has been handled, or never if the
   * connection fails first. It does not block.
   */
  void afterBacklog(Runnable step);
}
