package whiskrank.bridge.protocol;

/** A call that holds a slot on an invoker. */
public final class Placement {
  final Call call;
  public final int invoker;
  final long placedAtNanos;

  public Placement(Call call, int invoker, long placedAtNanos) {
    this.call = call;
    this.invoker = invoker;
    this.placedAtNanos = placedAtNanos;
  }
}
