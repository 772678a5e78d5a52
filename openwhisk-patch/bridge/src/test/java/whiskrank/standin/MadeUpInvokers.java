package whiskrank.standin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import whiskrank.bridge.protocol.Invoker;

/** The slot books, and invokers that run calls in order of arrival as their memory allows. */
final class MadeUpInvokers {
  /** One call. Its {@code serial} is the sender's name for it. */
  static final class Run {
    final String callId;
    final String action;
    final int serial;
    final int memoryMb;
    final int runMs;
    final long arrivedAtNanos = System.nanoTime();

    Run(String callId, String action, JsonObject parameters) {
      this.callId = callId;
      this.action = action;
      this.serial = parameters.get("serial").getAsInt();
      this.memoryMb = parameters.get("memoryMb").getAsInt();
      this.runMs = parameters.get("runMs").getAsInt();
    }
  }

  private static final class Host {
    final int id;
    final Queue<Run> buffer = new ArrayDeque<>();
    final Queue<Runnable> acknowledgements = new ArrayDeque<>();
    int reservedMb;
    int busyMb;

    Host(int id) {
      this.id = id;
    }
  }

  private final List<Host> hosts = new ArrayList<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final int memoryMb;
  private final Journal journal;
  private int callsInFlight;

  MadeUpInvokers(int count, int memoryMb, Journal journal) {
    this.memoryMb = memoryMb;
    this.journal = journal;
    for (int id = 0; id < count; id++) {
      hosts.add(new Host(id));
    }
  }

  List<Invoker> list() {
    return hosts.stream()
        .map(host -> new Invoker(host.id, "up", memoryMb, true, true))
        .collect(Collectors.toList());
  }

  boolean exists(int id) {
    return id < hosts.size();
  }

  /** Stands in for OpenWhisk's own algorithm. */
  synchronized int leastReserved() {
    return hosts.stream().min(Comparator.comparingInt(host -> host.reservedMb)).orElseThrow().id;
  }

  synchronized int callsInFlight() {
    return callsInFlight;
  }

  synchronized int reservedMb() {
    return hosts.stream().mapToInt(host -> host.reservedMb).sum();
  }

  synchronized void dispatch(Run run, int id, Runnable acknowledgement) {
    Host host = hosts.get(id);
    callsInFlight++;
    host.reservedMb += run.memoryMb;
    journal.dispatched(run, id);
    host.buffer.add(run);
    host.acknowledgements.add(acknowledgement);
    startWhatFits(host);
  }

  private void startWhatFits(Host host) {
    while (!host.buffer.isEmpty() && host.busyMb + host.buffer.peek().memoryMb <= memoryMb) {
      Run run = host.buffer.remove();
      Runnable acknowledgement = host.acknowledgements.remove();
      long waitMs = NANOSECONDS.toMillis(System.nanoTime() - run.arrivedAtNanos);
      host.busyMb += run.memoryMb;
      timer.schedule(() -> finish(run, host, waitMs, acknowledgement), run.runMs, MILLISECONDS);
    }
  }

  private synchronized void finish(Run run, Host host, long waitMs, Runnable acknowledgement) {
    acknowledgement.run();
    journal.finished(run, host.id, waitMs);
    callsInFlight--;
    host.reservedMb -= run.memoryMb;
    host.busyMb -= run.memoryMb;
    startWhatFits(host);
  }
}
