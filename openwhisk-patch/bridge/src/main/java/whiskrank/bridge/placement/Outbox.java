package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Event;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Placement;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/**
 * What the controller knows, and the events that tell the agent of it. One lock covers the state,
 * the queue and the sequence, so a snapshot reflects exactly the events numbered before it.
 *
 * <p>Events get their numbers as they leave, so that a withdrawn question makes no gap. A dropped
 * event does use up a number, and a snapshot follows the gap.
 *
 * <p>No decision waits for the events of a standing answer's calls, so they are kept back and sent
 * together. Waking the sender, Redis and the agent for each would cost much of what it saves.
 */
public final class Outbox {
  private static final long MAX_LATE_MS = 200;

  /** A question sends them off ahead of itself, so the agent must not have many to read first. */
  private static final int MAX_KEPT_BACK = 16;

  /** A queued event. It gets its number when it is taken from the queue. */
  public static final class Entry {
    private final Event event;

    /** Null unless the event asks for an answer. */
    private final Question question;

    private final long queuedAtNanos = System.nanoTime();

    /** The agent times a call by these events, so each says how long it has been queued. */
    private boolean isDated;

    private boolean canWait;
    private long seq;

    private Entry(Event event, Question question) {
      this.event = event;
      this.question = question;
    }

    public String toJson(String controller, long epoch) {
      long lateMs = isDated ? NANOSECONDS.toMillis(System.nanoTime() - queuedAtNanos) : 0;
      return event.toJson(controller, epoch, seq, lateMs);
    }

    public void markSent() {
      if (question != null) {
        question.markSent();
      }
    }

    /** A question about a call that is already decided would only mislead the agent. */
    private boolean isObsolete() {
      return question != null && question.decision.isDone();
    }
  }

  private final int capacity;
  private final Counters counters;

  /**
   * It needs no cap of its own: the controller's throttles and forced acknowledgements bound it, as
   * they bound the controller's own table.
   */
  private final Map<String, Placement> inFlight = new LinkedHashMap<>();

  private final List<Entry> queue = new ArrayList<>();
  private List<Invoker> invokers = List.of();
  private long lastSeq;
  private long droppedSinceTake;
  private boolean snapshotDue;
  private boolean isUrgent;
  private boolean open;
  private boolean hasSentCalls;

  /**
   * Why no events may be sent, while another controller conflicts with this one on the prefix;
   * otherwise null. It outlasts a lost connection.
   */
  private volatile Fallback suspension;

  public Outbox(int capacity, Counters counters) {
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
    append(
        new Entry(Event.arrived(question.call, answerWithinMs, question.holdWithinMs), question));
    return Optional.empty();
  }

  synchronized void arrivedInShadow(Call call, int answerWithinMs) {
    append(Event.arrivedInShadow(call, answerWithinMs));
  }

  public synchronized void placed(Call call, int invoker, Fallback fallback) {
    Placement placement = new Placement(call, invoker, System.nanoTime());
    inFlight.put(call.id, placement);
    appendDated(Event.placed(placement, fallback), call.isStanding);
  }

  public synchronized void completed(String callId, Outcome outcome, boolean canWait) {
    Placement placement = inFlight.remove(callId);
    if (placement != null) {
      appendDated(Event.completed(placement, outcome), canWait);
    }
  }

  synchronized Map<Integer, Integer> countCallsByInvoker() {
    Map<Integer, Integer> counts = new HashMap<>();
    inFlight.values().forEach(placement -> counts.merge(placement.invoker, 1, Integer::sum));
    return counts;
  }

  /** Sends only what differs, or a rolling restart would cost the square of the cluster's size. */
  public synchronized void invokersChanged(List<Invoker> next) {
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

  public synchronized void requestSnapshot() {
    snapshotDue = true;
    wake();
  }

  /** Starts queueing. The first batch ends with a snapshot. */
  public synchronized void open() {
    open = true;
    snapshotDue = true;
  }

  /** Drops what is queued and all that follows, because it would be stale on arrival. */
  public synchronized void close() {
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
  public synchronized void suspend(Fallback reason, boolean withdrawsCalls) {
    if (suspension == null) {
      drop(queue.size());
      queue.clear();
      if (withdrawsCalls && hasSentCalls) {
        queue.add(snapshotOf(List.of()));
        wake();
      }
    }
    suspension = reason;
  }

  public synchronized void resume() {
    if (suspension != null) {
      suspension = null;
      requestSnapshot();
    }
  }

  Fallback suspension() {
    return suspension;
  }

  /** Ends a wait in {@link #take} early. */
  public synchronized void wake() {
    isUrgent = true;
    notifyAll();
  }

  /**
   * Takes everything that is due, waiting at most so long for there to be something, and as long
   * again for events that can wait.
   */
  public synchronized List<Entry> take(long waitMs) throws InterruptedException {
    if (queue.isEmpty() && (!snapshotDue || suspension != null)) {
      isUrgent = false;
      wait(waitMs);
    }
    linger(MILLISECONDS.toNanos(Math.min(waitMs, MAX_LATE_MS)));
    isUrgent = false;
    List<Entry> batch = new ArrayList<>(queue.size() + 1);
    for (Entry entry : queue) {
      if (!entry.isObsolete()) {
        batch.add(numbered(entry));
      }
    }
    queue.clear();
    if (suspension != null) {
      return batch;
    }
    hasSentCalls |= !inFlight.isEmpty();
    lastSeq += droppedSinceTake;
    if (snapshotDue || droppedSinceTake > 0) {
      batch.add(numbered(snapshotOf(new ArrayList<>(inFlight.values()))));
    }
    droppedSinceTake = 0;
    snapshotDue = false;
    return batch;
  }

  private void linger(long limitNanos) throws InterruptedException {
    while (!isUrgent && !queue.isEmpty()) {
      long leftNanos = queue.get(0).queuedAtNanos + limitNanos - System.nanoTime();
      if (leftNanos <= 0) {
        return;
      }
      NANOSECONDS.timedWait(this, leftNanos);
    }
  }

  private Entry snapshotOf(List<Placement> placements) {
    return new Entry(Event.snapshot(invokers, placements, System.nanoTime()), null);
  }

  private Entry numbered(Entry entry) {
    entry.seq = ++lastSeq;
    return entry;
  }

  private void append(Event event) {
    append(new Entry(event, null));
  }

  private void appendDated(Event event, boolean canWait) {
    Entry entry = new Entry(event, null);
    entry.isDated = true;
    entry.canWait = canWait;
    append(entry);
  }

  private void append(Entry entry) {
    if (open && suspension == null && queue.size() < capacity) {
      queue.add(entry);
      if (!entry.canWait || queue.size() >= Math.min(MAX_KEPT_BACK, capacity / 2)) {
        wake();
      } else if (queue.size() == 1) {
        notifyAll();
      }
    } else {
      drop(1);
    }
  }

  private void drop(int count) {
    droppedSinceTake += count;
    counters.add(Occurrence.DROPPED_EVENT, count);
  }
}
