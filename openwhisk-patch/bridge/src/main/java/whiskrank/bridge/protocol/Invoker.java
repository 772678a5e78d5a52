package whiskrank.bridge.protocol;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** An invoker as the controller sees it. */
public final class Invoker {
  public final int id;
  public final String status;
  public final long memoryMb;
  final boolean managed;
  final boolean blackbox;
  final List<String> tags;

  /** Its pings have stopped, though OpenWhisk does not list it as down. */
  public final boolean silent;

  /** Null unless the operator is taking it out or bringing it back. */
  final Drain.Phase drain;

  /** The status is up, unhealthy, unresponsive or down; the flags name the invoker's pools. */
  public Invoker(int id, String status, long memoryMb, boolean managed, boolean blackbox) {
    this(id, status, memoryMb, managed, blackbox, List.of());
  }

  public Invoker(
      int id, String status, long memoryMb, boolean managed, boolean blackbox, List<String> tags) {
    this(id, status, memoryMb, managed, blackbox, tags, false, null);
  }

  private Invoker(
      int id,
      String status,
      long memoryMb,
      boolean managed,
      boolean blackbox,
      List<String> tags,
      boolean silent,
      Drain.Phase drain) {
    this.id = id;
    this.status = Objects.requireNonNull(status, "status");
    this.memoryMb = memoryMb;
    this.managed = managed;
    this.blackbox = blackbox;
    this.tags = List.copyOf(tags);
    this.silent = silent;
    this.drain = drain;
  }

  /** A copy that is marked as silent, unless the invoker is listed as down already. */
  public Invoker silenced() {
    return new Invoker(
        id, status, memoryMb, managed, blackbox, tags, !status.equals("down"), drain);
  }

  public Invoker inPhase(Drain.Phase phase) {
    return new Invoker(id, status, memoryMb, managed, blackbox, tags, silent, phase);
  }

  public boolean isUp() {
    return status.equals("up");
  }

  /**
   * The kinds of call that it can take and none of the others could; see drainReportSchema in
   * core/protocol/drains.ts.
   *
   * @param mostCallMb the memory of the largest action that has been called
   */
  public List<String> rolesNotFilledBy(List<Invoker> others, long mostCallMb) {
    List<String> roles = new ArrayList<>();
    if (managed && others.stream().noneMatch(other -> other.managed)) {
      roles.add("managed");
    }
    if (blackbox && others.stream().noneMatch(other -> other.blackbox)) {
      roles.add("blackbox");
    }
    long neededMb = Math.min(memoryMb, mostCallMb);
    if (!others.isEmpty() && others.stream().allMatch(other -> other.memoryMb < neededMb)) {
      roles.add("large");
    }
    // An action may require all of its tags at once, so they must be found on a single invoker.
    others.stream()
        .map(other -> tags.stream().filter(tag -> !other.tags.contains(tag)).collect(toList()))
        .min(Comparator.comparingInt(List::size))
        .orElse(tags)
        .forEach(tag -> roles.add("tag:" + tag));
    return roles;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof Invoker)) {
      return false;
    }
    Invoker that = (Invoker) other;
    return id == that.id
        && status.equals(that.status)
        && memoryMb == that.memoryMb
        && managed == that.managed
        && blackbox == that.blackbox
        && tags.equals(that.tags)
        && silent == that.silent
        && drain == that.drain;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, status, memoryMb, managed, blackbox, tags, silent, drain);
  }
}
