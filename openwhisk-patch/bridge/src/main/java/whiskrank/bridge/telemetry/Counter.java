package whiskrank.bridge.telemetry;

/** Something that the bridge counts: a {@link Fallback} or an {@link Occurrence}. */
public interface Counter {
  /** Its name in messages, metrics and the log. */
  String label();
}
