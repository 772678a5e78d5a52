package whiskrank.bridge.placement;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisClockTest {
  private static final long START_MS = 1_800_000_000_000L;
  private static final long NANOS_PER_MS = 1_000_000;

  @ParameterizedTest
  @ValueSource(longs = {-3_600_000, 0, 3_600_000})
  void followsAStepOfRedisClockAtTheNextReading(long stepMs) {
    RedisClock clock = new RedisClock();
    clock.observe(START_MS * 1000, 0, 2 * NANOS_PER_MS);
    clock.observe((START_MS + 250 + stepMs) * 1000, 250 * NANOS_PER_MS, 252 * NANOS_PER_MS);

    assertThat(clock.millisAt(300 * NANOS_PER_MS) - START_MS - stepMs).isBetween(298L, 300L);
  }
}
