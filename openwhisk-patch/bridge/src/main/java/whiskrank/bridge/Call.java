package whiskrank.bridge;

import java.util.Objects;

/** One activation, from the moment that it reached the plugin. */
final class Call {
  final String id;
  final Action action;
  final long arrivedAtNanos = System.nanoTime();
  volatile boolean wasHeld;

  Call(String id, Action action) {
    this.id = Objects.requireNonNull(id, "id");
    this.action = Objects.requireNonNull(action, "action");
  }
}
