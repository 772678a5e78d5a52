package whiskrank.bridge.telemetry;

/** What the bridge counts besides fallbacks. */
public enum Occurrence implements Counter {
  /** The agent's answer chose the invoker. */
  AGENT_DECISION("agent-decision"),
  /** Of those, a call that followed an earlier answer, so that the agent was not asked. */
  STANDING_ANSWER("standing-answer"),
  /** A call was held. How it was decided is counted later. */
  HOLD("hold"),
  /** The agent asked for a hold that the plugin's limits did not allow. */
  HOLD_REFUSED("hold-refused"),
  /** A call had an annotation or a deadline that could not be read, and went on without it. */
  BAD_ANNOTATION("bad-annotation"),
  /** A call was refused, because no healthy invoker had the tags that it requires. */
  UNSATISFIABLE("unsatisfiable"),
  /** An answer named a call that was already settled, or never asked. */
  LATE_ANSWER("late-answer"),
  /** A message from the agent was malformed or of another version. */
  BAD_MESSAGE("bad-message"),
  /** A container was to be prepared for an action that has had no call here, or not lately. */
  UNKNOWN_ACTION("unknown-action"),
  /** The roll-out's key took a malformed value. */
  BAD_ROLLOUT("bad-rollout"),
  /** The drains' key took a malformed value. */
  BAD_DRAINS("bad-drains"),
  /** A call went to a drained invoker, because no other could take it. */
  DRAINED_INVOKER("drained-invoker"),
  /** Redis refused a report, or a setting that it had lost. */
  REFUSED_WRITE("refused-write"),
  /** An event was not sent, or Redis did not confirm it. */
  DROPPED_EVENT("dropped-event"),
  /** A working connection to Redis ended. */
  CONNECTION_LOSS("connection-loss"),
  /** An unexpected exception was kept from the controller. */
  INTERNAL_ERROR("internal-error");

  private final String label;

  Occurrence(String label) {
    this.label = label;
  }

  @Override
  public String label() {
    return label;
  }
}
