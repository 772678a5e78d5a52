package whiskrank.bridge.telemetry;

import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Turns the counters into metrics and at most one log line a period. Not thread-safe. */
public final class Reporter {
  private final Counters counters;
  private final Telemetry telemetry;
  private final int periodMs;
  private final Map<Counter, Long> reported = new HashMap<>();
  private boolean agentInCharge;

  public Reporter(Counters counters, Telemetry telemetry, int periodMs) {
    this.counters = counters;
    this.telemetry = telemetry;
    this.periodMs = periodMs;
  }

  public void report() {
    long byAgent = 0;
    long held = 0;
    long fallbacks = 0;
    StringJoiner trouble = new StringJoiner(" ");
    for (Counter counter : Counters.ALL) {
      long total = counters.total(counter);
      long increase = total - reported.getOrDefault(counter, 0L);
      reported.put(counter, total);
      telemetry.count(counter, increase);
      if (counter == Occurrence.AGENT_DECISION) {
        byAgent = increase;
      } else if (counter == Occurrence.HOLD) {
        held = increase;
      } else if (increase > 0 && needsWarning(counter)) {
        trouble.add(counter.label() + "=" + increase);
      }
      fallbacks += counter instanceof Fallback ? increase : 0;
    }

    String summary =
        "the agent decided "
            + byAgent
            + " of "
            + (byAgent + fallbacks)
            + " calls in the last "
            + periodMs
            + " ms"
            + (held > 0 ? ", and held " + held : "");
    if (trouble.length() > 0) {
      Throwable error = counters.takeError();
      telemetry.warn(
          summary + "; " + trouble + (error == null ? "" : "; first error: " + describe(error)));
      agentInCharge = false;
    } else if (byAgent > 0 && !agentInCharge) {
      telemetry.info(summary);
      agentInCharge = true;
    }
  }

  private static boolean needsWarning(Counter counter) {
    if (counter instanceof Fallback) {
      return !((Fallback) counter).isDeliberate();
    }
    // A bad key and a refused write get a warning of their own. The last is usual after a restart.
    return counter != Occurrence.STANDING_ANSWER
        && counter != Occurrence.BAD_ROLLOUT
        && counter != Occurrence.BAD_DRAINS
        && counter != Occurrence.REFUSED_WRITE
        && counter != Occurrence.UNKNOWN_ACTION;
  }

  /** Leaves the message out, because OpenWhisk's exceptions can quote a call's parameters. */
  public static String describe(Throwable error) {
    StackTraceElement[] frames = error.getStackTrace();
    return error.getClass().getName() + (frames.length > 0 ? " at " + frames[0] : "");
  }
}
