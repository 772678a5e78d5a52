package whiskrank.bridge;

import java.util.List;
import java.util.Objects;

/** An invoker as the controller sees it. */
public final class Invoker {
  final int id;
  final String status;
  final long memoryMb;
  final boolean managed;
  final boolean blackbox;
  final List<String> tags;

  /** The status is up, unhealthy, unresponsive or down; the flags name the invoker's pools. */
  public Invoker(int id, String status, long memoryMb, boolean managed, boolean blackbox) {
    this(id, status, memoryMb, managed, blackbox, List.of());
  }

  public Invoker(
      int id, String status, long memoryMb, boolean managed, boolean blackbox, List<String> tags) {
    this.id = id;
    this.status = Objects.requireNonNull(status, "status");
    this.memoryMb = memoryMb;
    this.managed = managed;
    this.blackbox = blackbox;
    this.tags = List.copyOf(tags);
  }
}
