package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Drain;
import whiskrank.bridge.protocol.Invoker;

/**
 * The controller's list of invokers, with a mark on those whose pings have stopped. OpenWhisk keeps
 * an invoker up for 10 s without a ping, which is long enough for it to restart unnoticed.
 *
 * <p>Silence is measured in listening time, which passes only while the health topic's consumer
 * polls steadily and has no backlog. The controller's own delays are thus not blamed on an invoker.
 */
public final class InvokerTracker {
  private static final long SILENCE_NANOS = SECONDS.toNanos(3);

  /**
   * OpenWhisk's poll waits at most this long for a ping, so no more of a gap between two polls
   * counts as listening time.
   */
  private static final long POLL_NANOS = SECONDS.toNanos(1);

  private static final long STALL_NANOS = 2 * POLL_NANOS;

  /**
   * OpenWhisk's {@code session-timeout-ms}. A restarted invoker pings at once, but Kafka gives it
   * no call until its former self has been silent for this long.
   */
  private static final long KAFKA_SESSION_NANOS = SECONDS.toNanos(30);

  private final Consumer<List<Invoker>> onChange;

  /** The listening time of the last ping of each invoker that is not silent, oldest first. */
  private final Map<Integer, Long> heardAtNanos = new LinkedHashMap<>();

  private final Set<Integer> silent = new HashSet<>();

  /** The listening time at which an invoker fell silent, until it passes a health test. */
  private final Map<Integer, Long> fellSilentAtNanos = new HashMap<>();

  private final AtomicInteger mostCallMb = new AtomicInteger();
  private Map<Integer, Drain.Phase> drains = Map.of();
  private volatile List<Invoker> listed = List.of();
  private long listenedNanos;
  private long polledAtNanos;

  /** False until a ping shows that the consumer works, at the start and after each failure. */
  private boolean listening;

  public InvokerTracker(Consumer<List<Invoker>> onChange) {
    this.onChange = onChange;
  }

  public synchronized void list(List<Invoker> invokers) {
    fellSilentAtNanos.keySet().removeIf(id -> !isUp(listed, id) && isUp(invokers, id));
    listed = List.copyOf(invokers);
    report();
  }

  synchronized void markDrains(Map<Integer, Drain.Phase> phases) {
    drains = phases;
    if (!listed.isEmpty()) {
      report();
    }
  }

  /** Null if the controller has not heard of it. */
  synchronized Invoker listed(int id) {
    return id < listed.size() ? listed.get(id) : null;
  }

  /** Whether a call that is sent to it now would be run without delay. */
  synchronized boolean isReady(int id) {
    Long sinceNanos = fellSilentAtNanos.get(id);
    boolean hasRejoined = sinceNanos == null || listenedNanos - sinceNanos >= KAFKA_SESSION_NANOS;
    return isUp(listed, id) && !silent.contains(id) && hasRejoined;
  }

  /** Notes a call's memory, since only the largest invokers may have room for it. */
  public void noteCall(Action action) {
    mostCallMb.accumulateAndGet(action.memoryMb, Math::max);
  }

  /** The calls that it can take, and that no invoker which is ready, and stays, could. */
  synchronized List<String> rolesOfOnly(int id) {
    if (!isUp(listed, id)) {
      return List.of();
    }
    List<Invoker> others =
        listed.stream()
            .filter(other -> other.id != id && !isGoing(other.id) && isReady(other.id))
            .collect(toList());
    return listed.get(id).rolesNotFilledBy(others, mostCallMb.get());
  }

  private boolean isGoing(int id) {
    return drains.containsKey(id) && drains.get(id) != Drain.Phase.RETURNING;
  }

  /** Whether the invoker's whole memory is less than one container of the action needs. */
  public boolean isTooSmall(int id, Action action) {
    List<Invoker> invokers = listed;
    return id < invokers.size() && invokers.get(id).memoryMb < action.memoryMb;
  }

  public synchronized void polled(
      Collection<Integer> pingedIds, boolean hasBacklog, long nowNanos) {
    long gapNanos = nowNanos - polledAtNanos;
    polledAtNanos = nowNanos;
    if (!listening || gapNanos > STALL_NANOS) {
      // Whatever held up the consumer may have held up the pings too, so every wait starts anew.
      heardAtNanos.replaceAll((id, heardAt) -> listenedNanos);
    } else if (!hasBacklog) {
      listenedNanos += Math.min(gapNanos, POLL_NANOS);
    }
    listening |= !pingedIds.isEmpty();

    boolean changed = false;
    for (Integer id : pingedIds) {
      heardAtNanos.remove(id);
      heardAtNanos.put(id, listenedNanos);
      changed |= silent.remove(id);
    }
    if (markSilent() || changed) {
      report();
    }
  }

  public synchronized void pollFailed() {
    listening = false;
  }

  /** Returns whether any invoker has fallen silent. */
  private boolean markSilent() {
    int before = silent.size();
    Iterator<Map.Entry<Integer, Long>> oldestFirst = heardAtNanos.entrySet().iterator();
    while (oldestFirst.hasNext()) {
      Map.Entry<Integer, Long> heard = oldestFirst.next();
      if (listenedNanos - heard.getValue() < SILENCE_NANOS) {
        break;
      }
      silent.add(heard.getKey());
      fellSilentAtNanos.put(heard.getKey(), listenedNanos);
      oldestFirst.remove();
    }
    return silent.size() > before;
  }

  private void report() {
    onChange.accept(
        listed.stream()
            .map(invoker -> silent.contains(invoker.id) ? invoker.silenced() : invoker)
            .map(each -> drains.containsKey(each.id) ? each.inPhase(drains.get(each.id)) : each)
            .collect(toList()));
  }

  private static boolean isUp(List<Invoker> invokers, int id) {
    return id < invokers.size() && invokers.get(id).isUp();
  }
}
