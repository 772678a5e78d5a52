package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CircuitBreakerTest {
  private final CircuitBreaker breaker = new CircuitBreaker(2, 1000);

  @Test
  void doesNotBlameASuccessorForQuestionsAskedBeforeItsTakeover() {
    CircuitBreaker strict = new CircuitBreaker(1, 1000);
    strict.recordTakeover(10);
    strict.recordTimeout(5, 20);
    assertThat(strict.permits(21)).isTrue();

    strict.recordTimeout(21, 30);
    assertThat(strict.permits(31)).isFalse();
  }

  @Test
  void opensAfterEnoughTimeoutsInARow() {
    breaker.recordTimeout(0, 50);
    assertThat(breaker.permits(60)).isTrue();

    breaker.recordTimeout(60, 110);
    assertThat(breaker.permits(120)).isFalse();
  }

  @Test
  void countsCallsThatWaitedTogetherOnce() {
    IntStream.range(0, 40).forEach(askedAt -> breaker.recordTimeout(askedAt, askedAt + 50));

    assertThat(breaker.permits(100)).isTrue();
  }

  @Test
  void forgetsTimeoutsAfterAnAnswer() {
    breaker.recordTimeout(0, 50);
    breaker.close();
    breaker.recordTimeout(60, 110);

    assertThat(breaker.permits(120)).isTrue();
  }

  @Test
  void letsOneProbeThroughEachPeriodEvenIfOneIsLost() {
    openAt110();

    assertThat(breaker.permits(1109)).isFalse();
    assertThat(breaker.permits(1110)).isTrue();
    assertThat(breaker.permits(1111)).isFalse();
    assertThat(breaker.permits(2110)).isTrue();
  }

  @Test
  void staysOpenAfterAFailedProbeAndClosesAfterAnAnsweredOne() {
    openAt110();
    assertThat(breaker.permits(1110)).isTrue();
    breaker.recordTimeout(1110, 1160);
    assertThat(breaker.permits(1170)).isFalse();

    assertThat(breaker.permits(2160)).isTrue();
    breaker.close();
    assertThat(breaker.permits(2161)).isTrue();
  }

  private void openAt110() {
    breaker.recordTimeout(0, 50);
    breaker.recordTimeout(60, 110);
  }
}
