package whiskrank.bridge.telemetry;

/** The host's log and metrics. The bridge never calls it on a thread that a call waits for. */
public interface Telemetry {
  void info(String message);

  void warn(String message);

  /** Reports each counter's growth once a period, zero included. */
  void count(Counter counter, long increase);

  /** Reports every second how many calls are held. */
  default void heldCalls(int count) {}
}
