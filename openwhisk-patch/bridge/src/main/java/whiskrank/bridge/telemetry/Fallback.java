package whiskrank.bridge.telemetry;

/** Why a call is left to OpenWhisk's own algorithm; docs/monitoring.md explains each reason. */
public enum Fallback implements Counter {
  TIMEOUT("timeout"),
  BREAKER_OPEN("breaker-open"),
  DISCONNECTED("disconnected"),
  OVERLOADED("overloaded"),
  BAD_ANSWER("bad-answer"),
  DECLINED("declined"),
  NO_USABLE_INVOKER("no-usable-invoker"),
  PLUGIN_ERROR("plugin-error"),
  HOLD_EXPIRED("hold-expired"),
  AGENT_SILENT("agent-silent"),
  GUARD("guard"),
  SHARED_PREFIX("shared-prefix"),
  OFF("off"),
  SHADOW("shadow"),
  NOT_ENROLLED("not-enrolled"),
  EXPERIMENT("experiment");

  private final String label;

  Fallback(String label) {
    this.label = label;
  }

  /** Whether the operator chose this through the roll-out, so that it is no sign of trouble. */
  public boolean isDeliberate() {
    return this == OFF || this == SHADOW || this == NOT_ENROLLED || this == EXPERIMENT;
  }

  @Override
  public String label() {
    return label;
  }
}
