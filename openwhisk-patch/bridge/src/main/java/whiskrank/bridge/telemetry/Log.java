package whiskrank.bridge.telemetry;

/** The host's log. */
public interface Log {
  void info(String message);

  void warn(String message);
}
