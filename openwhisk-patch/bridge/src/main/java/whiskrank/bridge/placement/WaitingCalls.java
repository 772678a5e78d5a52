package whiskrank.bridge.placement;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the calls that have reached the plugin and are not yet in the controller's own books, so
 * that its throttles see them. Any thread may use it.
 *
 * <p>A call leaves after the controller has counted it. Read these counts before the controller's,
 * and a call that moves meanwhile may be counted twice but is never missed.
 */
public final class WaitingCalls {
  private final Map<String, Integer> byNamespace = new ConcurrentHashMap<>();
  private final AtomicInteger total = new AtomicInteger();

  /** One call's share of the counts. */
  public final class Ticket {
    private final String namespace;
    private final AtomicBoolean left = new AtomicBoolean();

    private Ticket(String namespace) {
      this.namespace = namespace;
    }

    /** Takes the call out of the counts. Calling it again does nothing. */
    public void leave() {
      if (left.compareAndSet(false, true)) {
        byNamespace.computeIfPresent(namespace, (key, count) -> count == 1 ? null : count - 1);
        total.decrementAndGet();
      }
    }
  }

  public Ticket enter(String namespace) {
    byNamespace.merge(namespace, 1, Integer::sum);
    total.incrementAndGet();
    return new Ticket(namespace);
  }

  public int countFor(String namespace) {
    return byNamespace.getOrDefault(namespace, 0);
  }

  public int total() {
    return total.get();
  }

  /** How many namespaces are in the table, which keeps one only while one of its calls waits. */
  int namespaces() {
    return byNamespace.size();
  }
}
