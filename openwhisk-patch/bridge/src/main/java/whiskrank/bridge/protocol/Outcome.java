package whiskrank.bridge.protocol;

/** How a call's slot came to be freed. */
public enum Outcome {
  OK("ok"),
  SYSTEM_ERROR("system-error"),
  FORCED("forced");

  final String label;

  Outcome(String label) {
    this.label = label;
  }
}
