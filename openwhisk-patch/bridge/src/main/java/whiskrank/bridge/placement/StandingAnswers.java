package whiskrank.bridge.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Outcome;

/**
 * The answers that also hold for their action's next calls; see docs/formats.md. Each is for the
 * one container that its own call got, so it ends as soon as two of the action's calls overlap.
 */
final class StandingAnswers {
  private static final int MAX_ACTIONS = 4096;

  private static final class Standing {
    final String key;
    final int invoker;
    final long endsAtNanos;
    boolean isBusy = true;

    Standing(String key, int invoker, long endsAtNanos) {
      this.key = key;
      this.invoker = invoker;
      this.endsAtNanos = endsAtNanos;
    }
  }

  /** The oldest first. */
  private final Map<String, Standing> byAction = new LinkedHashMap<>();

  /** Every call in flight is completed in the end, so this needs no cap of its own. */
  private final Map<String, Standing> byCallInFlight = new HashMap<>();

  /** The invoker for the call. If there is none, the call is asked about, and the answer ends. */
  synchronized OptionalInt take(Call call, IntPredicate isFree) {
    String key = call.action.containerKey();
    Standing standing = byAction.get(key);
    if (standing == null) {
      return OptionalInt.empty();
    }
    if (standing.isBusy
        || call.arrivedAtNanos - standing.endsAtNanos >= 0
        || call.action.wishes.bearOnPlacement()
        || !isFree.test(standing.invoker)) {
      byAction.remove(key);
      return OptionalInt.empty();
    }
    standing.isBusy = true;
    return OptionalInt.of(standing.invoker);
  }

  synchronized void placed(Decision decision, long nowNanos) {
    String key = decision.call.action.containerKey();
    // A call that did not follow the answer may have taken its container.
    Standing standing = decision.isStanding() ? byAction.get(key) : null;
    if (standing == null) {
      byAction.remove(key);
    }
    if (decision.standsMs > 0) {
      long endsAtNanos = nowNanos + MILLISECONDS.toNanos(decision.standsMs);
      standing = new Standing(key, decision.invoker().getAsInt(), endsAtNanos);
      if (byAction.size() == MAX_ACTIONS) {
        byAction.remove(byAction.keySet().iterator().next());
      }
      byAction.put(key, standing);
    }
    if (standing != null) {
      byCallInFlight.put(decision.call.id, standing);
    }
  }

  /** Returns whether the call has left its container to an answer that has not been withdrawn. */
  synchronized boolean completed(String callId, Outcome outcome) {
    Standing standing = byCallInFlight.remove(callId);
    if (standing == null) {
      return false;
    }
    standing.isBusy = false;
    if (outcome != Outcome.OK) {
      byAction.remove(standing.key, standing);
    }
    return byAction.get(standing.key) == standing;
  }
}
