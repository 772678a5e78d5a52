package whiskrank.bridge.placement;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.telemetry.Counter;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/**
 * The outcome of asking about a call: an invoker that the agent chose, or a reason to fall back.
 */
public final class Decision {
  public final Call call;
  private final OptionalInt invoker;
  private final Optional<Fallback> fallback;

  /** For how long the invoker is also that of the action's next calls. */
  final int standsMs;

  private Decision(Call call, OptionalInt invoker, Optional<Fallback> fallback, int standsMs) {
    this.standsMs = standsMs;
    this.call = call;
    this.invoker = invoker;
    this.fallback = fallback;
  }

  static Decision byAgent(Call call, int invoker, int standsMs) {
    return new Decision(call, OptionalInt.of(invoker), Optional.empty(), standsMs);
  }

  public static Decision byFallback(Call call, Fallback reason) {
    return new Decision(call, OptionalInt.empty(), Optional.of(reason), 0);
  }

  /** Present exactly when {@link #fallback} is not. */
  public OptionalInt invoker() {
    return invoker;
  }

  public Optional<Fallback> fallback() {
    return fallback;
  }

  /**
   * The roll-out gave the call to OpenWhisk, which must then place it as if there were no plugin.
   */
  public boolean isLeftToStock() {
    return fallback.isPresent() && fallback.get().isDeliberate();
  }

  /** The agent was not asked, because an earlier answer still stood. */
  public boolean isStanding() {
    return call != null && call.isStanding;
  }

  /** Held calls may be decided many at once, and should be placed in the order of deciding. */
  public boolean wasHeld() {
    return call != null && call.wasHeld;
  }

  /** How long the agent's first answer took, so without any hold. Empty if none came in time. */
  public OptionalLong answerNanos() {
    boolean answered = call != null && call.answerNanos >= 0;
    return answered ? OptionalLong.of(call.answerNanos) : OptionalLong.empty();
  }

  Counter counter() {
    return fallback.isPresent() ? fallback.get() : Occurrence.AGENT_DECISION;
  }
}
