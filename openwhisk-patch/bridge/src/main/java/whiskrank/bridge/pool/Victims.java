package whiskrank.bridge.pool;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The rule of eviction under a keeper. The agent's copy is in core/openwhisk/keep-terms.ts. */
final class Victims {
  private Victims() {}

  /**
   * The dearest of the idle containers, as many as free what is lacking. Null if those that cost
   * more than {@code aboveCost} are too few.
   */
  static <Ref> List<Entry<Ref>> choose(
      List<Entry<Ref>> idle, int lackingMb, double aboveCost, long nowMs) {
    List<Entry<Ref>> dearestFirst = new ArrayList<>(idle);
    dearestFirst.sort(
        Comparator.<Entry<Ref>>comparingDouble(entry -> -entry.costAt(nowMs))
            .thenComparingLong(entry -> entry.lastUsedMs));
    List<Entry<Ref>> victims = new ArrayList<>();
    int leftMb = lackingMb;
    for (Entry<Ref> entry : dearestFirst) {
      if (leftMb <= 0 || !(entry.costAt(nowMs) > aboveCost)) {
        break;
      }
      victims.add(entry);
      leftMb -= entry.action.memoryMb;
    }
    if (leftMb > 0) {
      return null;
    }
    // A large victim can make the smaller ones before it needless.
    for (int index = victims.size() - 2; index >= 0; index--) {
      if (leftMb + victims.get(index).action.memoryMb <= 0) {
        leftMb += victims.remove(index).action.memoryMb;
      }
    }
    return victims;
  }
}
