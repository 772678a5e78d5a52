package whiskrank.bridge.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import whiskrank.bridge.support.RecordingTelemetry;

class ReporterTest {
  private final Counters counters = new Counters();
  private final RecordingTelemetry telemetry = new RecordingTelemetry();
  private final Reporter reporter = new Reporter(counters, telemetry, 10_000);

  @Test
  void summarisesAPeriodsTroubleInOneLineAndEmitsEachCountOnce() {
    counters.add(Occurrence.AGENT_DECISION, 90);
    counters.add(Fallback.TIMEOUT, 3);
    counters.add(Fallback.BREAKER_OPEN, 7);
    counters.add(Occurrence.LATE_ANSWER, 2);
    reporter.report();
    reporter.report();

    assertThat(telemetry.lines)
        .containsExactly(
            "WARN the agent decided 90 of 100 calls in the last 10000 ms; timeout=3 breaker-open=7"
                + " late-answer=2");
    assertThat(telemetry.totals)
        .containsEntry(Fallback.TIMEOUT, 3L)
        .containsEntry(Fallback.DECLINED, 0L);
  }

  @Test
  void saysOnceThatTheAgentIsInCharge() {
    for (int period = 0; period < 3; period++) {
      counters.add(Occurrence.AGENT_DECISION, 5);
      reporter.report();
    }

    assertThat(telemetry.lines)
        .containsExactly("INFO the agent decided 5 of 5 calls in the last 10000 ms");
  }

  @Test
  void takesHoldsForNoTrouble() {
    counters.add(Occurrence.AGENT_DECISION, 5);
    counters.add(Occurrence.HOLD, 2);
    reporter.report();

    assertThat(telemetry.lines)
        .containsExactly("INFO the agent decided 5 of 5 calls in the last 10000 ms, and held 2");
  }

  @Test
  void countsDeliberateFallbacksWithoutAWarning() {
    counters.add(Fallback.OFF, 1);
    counters.add(Fallback.SHADOW, 2);
    counters.add(Fallback.NOT_ENROLLED, 3);
    counters.add(Fallback.EXPERIMENT, 4);
    reporter.report();

    assertThat(telemetry.lines).isEmpty();
    assertThat(telemetry.totals).containsEntry(Fallback.SHADOW, 2L);
  }

  @Test
  void locatesAnErrorWithoutQuotingIt() {
    counters.recordError(new IllegalStateException("a parameter"));
    reporter.report();

    assertThat(telemetry.lines)
        .singleElement()
        .asString()
        .contains("internal-error=1", "IllegalStateException at", "ReporterTest")
        .doesNotContain("a parameter");
  }
}
