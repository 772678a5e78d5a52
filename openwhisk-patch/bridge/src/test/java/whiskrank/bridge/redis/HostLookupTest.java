package whiskrank.bridge.redis;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HostLookupTest {
  private static final InetAddress[] FIRST = {InetAddress.getLoopbackAddress()};

  private final AtomicInteger questions = new AtomicInteger();

  @Test
  void givesTheLastAddressesWhileTheNameIsGoneAndNewOnesAfterwards() throws Exception {
    InetAddress[] moved = InetAddress.getAllByName("127.0.0.2");
    HostLookup lookup =
        new HostLookup(
            () -> {
              if (questions.incrementAndGet() == 2) {
                throw new UnknownHostException();
              }
              return questions.get() == 1 ? FIRST : moved;
            });
    assertArrayEquals(FIRST, lookup.addresses());
    assertArrayEquals(FIRST, lookup.addresses());
    assertArrayEquals(moved, lookup.addresses());
  }

  @Test
  void neitherWaitsForNorRepeatsAQuestionThatHangs() throws Exception {
    CountDownLatch end = new CountDownLatch(1);
    HostLookup lookup =
        new HostLookup(
            () -> {
              if (questions.incrementAndGet() > 1) {
                end.await();
              }
              return FIRST;
            });
    for (int attempt = 0; attempt < 3; attempt++) {
      assertArrayEquals(FIRST, lookup.addresses());
    }
    assertEquals(2, questions.get());
    end.countDown();
  }

  @Test
  void triesTheOtherAddressFirstAfterAReplica() throws Exception {
    InetAddress other = InetAddress.getByName("127.0.0.2");
    InetAddress[] both = {FIRST[0], other};
    HostLookup lookup = new HostLookup(() -> both);
    lookup.preferNext();
    assertArrayEquals(new InetAddress[] {other, FIRST[0]}, lookup.addresses());
    lookup.preferNext();
    assertArrayEquals(new InetAddress[] {FIRST[0], other}, lookup.addresses());
  }

  @Test
  void failsForANameThatWasNeverFound() {
    HostLookup lookup =
        new HostLookup(
            () -> {
              throw new UnknownHostException();
            });
    assertThrows(UnknownHostException.class, lookup::addresses);
  }
}
