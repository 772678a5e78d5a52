package whiskrank.bridge.telemetry;

/** The host's log and metrics. The bridge never calls it on a thread that a call waits for. */
public interface Telemetry extends Log {
  /** Reports each counter's growth once a period, zero included. */
  void count(Counter counter, long increase);

  /** Reports every second how many calls are held. */
  default void heldCalls(int count) {}
}
