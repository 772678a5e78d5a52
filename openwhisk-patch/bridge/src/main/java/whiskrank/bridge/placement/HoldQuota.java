package whiskrank.bridge.placement;

import java.util.HashMap;
import java.util.Map;

/**
 * Shares the cap on held calls between the calling namespaces. A namespace's limit falls as the cap
 * fills, so those that hold many calls are refused while there is still room for those with few.
 * The agent and the simulator have the same rule. It is not safe for several threads.
 */
final class HoldQuota {
  /**
   * How many times the free places one namespace may take. Alone, it gets two thirds of the cap.
   */
  private static final int PLACES_PER_FREE_PLACE = 2;

  private final int cap;

  /** It has an entry only while that namespace has a held call. */
  private final Map<String, Integer> byCaller = new HashMap<>();

  private int taken;

  HoldQuota(int cap) {
    this.cap = cap;
  }

  boolean hasRoomFor(String caller) {
    return byCaller.getOrDefault(caller, 0) < PLACES_PER_FREE_PLACE * (cap - taken);
  }

  void take(String caller) {
    taken++;
    byCaller.merge(caller, 1, Integer::sum);
  }

  void giveBack(String caller) {
    taken--;
    byCaller.computeIfPresent(caller, (key, count) -> count == 1 ? null : count - 1);
  }
}
