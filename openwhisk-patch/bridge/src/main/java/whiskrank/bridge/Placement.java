package whiskrank.bridge;

/** A call that holds a slot on an invoker. */
final class Placement {
  final Call call;
  final int invoker;
  final long placedAtNanos;

  Placement(Call call, int invoker, long placedAtNanos) {
    this.call = call;
    this.invoker = invoker;
    this.placedAtNanos = placedAtNanos;
  }
}
