package whiskrank.bridge.protocol;

import java.util.Objects;

/**
 * Everything that the agent is told about a call's action. It holds no API key, and no parameter
 * but the call's own deadline.
 */
public final class Action {
  final String name;
  final String revision;
  public final String caller;
  public final int memoryMb;
  final long timeoutMs;
  final int maxConcurrent;
  final boolean blackbox;
  public final Wishes wishes;

  public Action(
      String name,
      String revision,
      String caller,
      int memoryMb,
      long timeoutMs,
      int maxConcurrent,
      boolean blackbox) {
    this(name, revision, caller, memoryMb, timeoutMs, maxConcurrent, blackbox, Wishes.NONE);
  }

  public Action(
      String name,
      String revision,
      String caller,
      int memoryMb,
      long timeoutMs,
      int maxConcurrent,
      boolean blackbox,
      Wishes wishes) {
    this.name = Objects.requireNonNull(name, "name");
    this.revision = Objects.requireNonNull(revision, "revision");
    this.caller = Objects.requireNonNull(caller, "caller");
    this.memoryMb = memoryMb;
    this.timeoutMs = timeoutMs;
    this.maxConcurrent = maxConcurrent;
    this.blackbox = blackbox;
    this.wishes = Objects.requireNonNull(wishes, "wishes");
  }
}
