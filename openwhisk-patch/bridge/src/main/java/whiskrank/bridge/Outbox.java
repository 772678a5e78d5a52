package whiskrank.bridge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the controller knows, and the events that tell the agent of it. One lock covers the state,
 * the queue and the sequence, so a snapshot reflects exactly the events numbered before it.
 *
 * <p>Events get their numbers as they leave, so that a withdrawn question makes no gap. A dropped
 * event does use up a number, and a snapshot follows the gap.
 */
final class Outbox {
  /** An event and its place in the sequence. */
  static final class Entry {
    final long seq;
    final Event event;

    Entry(long seq, Event event) {
      this.seq = seq;
      this.event = event;
    }
  }

  private final int capacity;
  private final Counters counters;

  /** Bounded as the controller's own table is: by its throttles and forced acknowledgements. */
  private final Map<String, Placement> inFlight = new LinkedHashMap<>();

  private final List<Event> queue = new ArrayList<>();
  private List<Invoker> invokers = List.of();
  private long lastSeq;
  private long droppedSinceTake;
  private boolean snapshotDue;
  private boolean open;
  private boolean hasSentCalls;

  /** Null unless a rival keeps the controller off the prefix. It outlasts a lost connection. */
  private volatile Fallback suspension;

  Outbox(int capacity, Counters counters) {
    this.capacity = capacity;
    this.counters = counters;
  }

  /** Queues the question, or says why it cannot. */
  synchronized Optional<Fallback> offerQuestion(Question question, int answerWithinMs) {
    if (!open) {
      return Optional.of(Fallback.DISCONNECTED);
    }
    if (suspension != null) {
      return Optional.of(suspension);
    }
    if (queue.size() >= capacity) {
      return Optional.of(Fallback.OVERLOADED);
    }
    append(Event.arrived(question, answerWithinMs));
    return Optional.empty();
  }

  synchronized void arrivedInShadow(Call call, int answerWithinMs) {
    append(Event.arrivedInShadow(call, answerWithinMs));
  }

  synchronized void placed(Call call, int invoker, Fallback fallback) {
    Placement placement = new Placement(call, invoker, System.nanoTime());
    inFlight.put(call.id, placement);
    append(Event.placed(placement, fallback));
  }

  synchronized void completed(String callId, Outcome outcome) {
    Placement placement = inFlight.remove(callId);
    if (placement != null) {
      append(Event.completed(placement, outcome));
    }
  }

  /** Sends only what differs, or a rolling restart would cost the square of the cluster's size. */
  synchronized void invokersChanged(List<Invoker> next) {
    List<Invoker> before = invokers;
    invokers = List.copyOf(next);
    if (before.isEmpty() || invokers.size() < before.size()) {
      append(Event.invokers(invokers));
      return;
    }
    List<Invoker> changed = new ArrayList<>();
    for (int index = 0; index < invokers.size(); index++) {
      if (index >= before.size() || !invokers.get(index).equals(before.get(index))) {
        changed.add(invokers.get(index));
      }
    }
    if (!changed.isEmpty()) {
      append(Event.invokerChanges(changed));
    }
  }

  synchronized void requestSnapshot() {
    snapshotDue = true;
    notifyAll();
  }

  /** Starts queueing. The first batch ends with a snapshot. */
  synchronized void open() {
    open = true;
    snapshotDue = true;
  }

  /** Drops what is queued and all that follows, because it would be stale on arrival. */
  synchronized void close() {
    open = false;
    drop(queue.size());
    queue.clear();
  }

  /**
   * Drops all events until {@link #resume}.
   *
   * @param withdrawsCalls whether a last snapshot, with no calls, goes out. Without it the agent
   *     would count our calls against another cluster's invokers if that one stayed.
   */
  synchronized void suspend(Fallback reason, boolean withdrawsCalls) {
    if (suspension == null) {
      drop(queue.size());
      queue.clear();
      if (withdrawsCalls && hasSentCalls) {
        queue.add(Event.snapshot(invokers, List.of(), System.nanoTime()));
        notifyAll();
      }
    }
    suspension = reason;
  }

  synchronized void resume() {
    if (suspension != null) {
      suspension = null;
      requestSnapshot();
    }
  }

  Fallback suspension() {
    return suspension;
  }

  /** Ends a wait in {@link #take} early. */
  synchronized void wake() {
    notifyAll();
  }

  /** Takes everything that is due, waiting at most so long for there to be something. */
  synchronized List<Entry> take(long waitMs) throws InterruptedException {
    if (queue.isEmpty() && (!snapshotDue || suspension != null)) {
      wait(waitMs);
    }
    List<Entry> batch = new ArrayList<>(queue.size() + 1);
    for (Event event : queue) {
      if (!event.isObsolete()) {
        batch.add(new Entry(++lastSeq, event));
      }
    }
    queue.clear();
    if (suspension != null) {
      return batch;
    }
    hasSentCalls |= !inFlight.isEmpty();
    lastSeq += droppedSinceTake;
    if (snapshotDue || droppedSinceTake > 0) {
      List<Placement> placements = new ArrayList<>(inFlight.values());
      batch.add(new Entry(++lastSeq, Event.snapshot(invokers, placements, System.nanoTime())));
    }
    droppedSinceTake = 0;
    snapshotDue = false;
    return batch;
  }

  private void append(Event event) {
    if (open && suspension == null && queue.size() < capacity) {
      queue.add(event);
      notifyAll();
    } else {
      drop(1);
    }
  }

  private void drop(int count) {
    droppedSinceTake += count;
    counters.add(Occurrence.DROPPED_EVENT, count);
  }
}
