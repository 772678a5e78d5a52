package whiskrank.bridge.protocol;

import java.util.List;
import java.util.Objects;

/** An invoker as the controller sees it. */
public final class Invoker {
  public final int id;
  final String status;
  public final long memoryMb;
  final boolean managed;
  final boolean blackbox;
  final List<String> tags;

  /** Its pings have stopped, though OpenWhisk does not list it as down. */
  public final boolean silent;

  /** The status is up, unhealthy, unresponsive or down; the flags name the invoker's pools. */
  public Invoker(int id, String status, long memoryMb, boolean managed, boolean blackbox) {
    this(id, status, memoryMb, managed, blackbox, List.of());
  }

  public Invoker(
      int id, String status, long memoryMb, boolean managed, boolean blackbox, List<String> tags) {
    this(id, status, memoryMb, managed, blackbox, tags, false);
  }

  private Invoker(
      int id,
      String status,
      long memoryMb,
      boolean managed,
      boolean blackbox,
      List<String> tags,
      boolean silent) {
    this.id = id;
    this.status = Objects.requireNonNull(status, "status");
    this.memoryMb = memoryMb;
    this.managed = managed;
    this.blackbox = blackbox;
    this.tags = List.copyOf(tags);
    this.silent = silent;
  }

  /** A copy that is marked as silent, unless the invoker is listed as down already. */
  public Invoker silenced() {
    return new Invoker(id, status, memoryMb, managed, blackbox, tags, !status.equals("down"));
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
        && silent == that.silent;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, status, memoryMb, managed, blackbox, tags, silent);
  }
}
