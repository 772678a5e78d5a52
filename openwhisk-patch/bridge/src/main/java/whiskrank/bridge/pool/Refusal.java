package whiskrank.bridge.pool;

import java.util.Locale;

/** Why a command was dropped. */
public enum Refusal {
  MALFORMED,
  /** It was too long on its way, or is for an earlier run of the invoker. */
  STALE,
  NOT_FOLLOWING,
  /** Its container is no longer there. */
  GONE,
  BUSY,
  /** The invoker has as many of the containers as were asked for. */
  ENOUGH,
  NO_ROOM,
  /** Calls wait in the run buffer. */
  QUEUE,
  /** The action has been updated or deleted, or cannot be read. */
  OUTDATED,
  /** The action, its namespace or the invoker's settings do not allow it. */
  FORBIDDEN;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
