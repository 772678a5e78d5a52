package whiskrank.bridge.pool;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolChange.Listed;
import whiskrank.bridge.protocol.PoolChange.Loss;
import whiskrank.bridge.protocol.PoolCommand;

/**
 * The containers of one invoker. Its host tells it what becomes of each, and it reports those that
 * come or go. Only the pool's own thread may use it.
 */
public final class Ledger<Ref> {
  private final Host<Ref> host;
  private final Agent agent;
  private final LongSupplier clockMs;
  private final Map<Ref, Entry<Ref>> byRef = new LinkedHashMap<>();
  private final Map<Long, Entry<Ref>> byId = new HashMap<>();
  private long lastId;
  private int reportedMb;

  Ledger(Host<Ref> host, Agent agent, LongSupplier clockMs) {
    this.host = host;
    this.agent = agent;
    this.clockMs = clockMs;
  }

  /** A call has been given a container that is new, or was a stem cell. */
  public void started(Ref ref, Action action, Object initSettings, String callId) {
    report(PoolChange.started(add(ref, action, initSettings).id, action, callId));
  }

  /** A call has been given a container that has had one, or was prepared. */
  public void used(Ref ref, Action action, Object initSettings, String callId) {
    Entry<Ref> entry = byRef.get(ref);
    // OpenWhisk reuses the container of an action that was deleted and then made again alike.
    if (entry == null || !entry.key.equals(action.containerKey())) {
      started(ref, action, initSettings, callId);
      return;
    }
    entry.lastUsedMs = nowMs();
    entry.isUnused = false;
    entry.isPaused = false;
  }

  /** A call or a preparation has ended, and has left the container fit for use. */
  public void freed(Ref ref) {
    Entry<Ref> entry = byRef.get(ref);
    if (entry == null) {
      return;
    }
    entry.idleSinceMs = nowMs();
    if (entry.isUnready && entry.claims == 0) {
      report(PoolChange.ready(entry.id));
    }
    entry.isUnready = false;
  }

  public void paused(Ref ref) {
    Entry<Ref> entry = byRef.get(ref);
    if (entry != null) {
      // Otherwise a call is on its way to it.
      entry.isPaused = entry.idleSinceMs >= entry.lastUsedMs;
    }
  }

  /** {@code evictedFor} is null unless another needed its room. It ignores an unknown container. */
  public void gone(Ref ref, Loss loss, Action evictedFor) {
    Entry<Ref> entry = forget(ref);
    if (entry != null) {
      report(PoolChange.gone(entry.id, loss, evictedFor, entry.isUnused));
    }
  }

  /** For one of the manifest's stem cells, just before a listing. */
  public void adopt(Ref ref, Action cell, boolean isReady) {
    add(ref, cell, null).isUnready = !isReady;
  }

  /** The reverse. */
  public void disown(Ref ref) {
    forget(ref);
  }

  public boolean has(Ref ref) {
    return byRef.containsKey(ref);
  }

  /** The action's containers, the last used first. */
  public List<Ref> copiesOf(Action action) {
    return entriesOf(action).stream()
        .sorted(Comparator.comparingLong(entry -> -entry.lastUsedMs))
        .map(entry -> entry.ref)
        .collect(toList());
  }

  List<Entry<Ref>> entriesOf(Action action) {
    String key = action.containerKey();
    return where(entry -> entry.key.equals(key));
  }

  /** A copy, so containers may be removed meanwhile. */
  List<Entry<Ref>> where(Predicate<Entry<Ref>> matches) {
    return byRef.values().stream().filter(matches).collect(toList());
  }

  /** Null if it is gone. */
  Entry<Ref> numbered(long id) {
    return byId.get(id);
  }

  int usedMb() {
    return byRef.values().stream().mapToInt(entry -> entry.action.memoryMb).sum();
  }

  void preparing(Ref ref, Action action, Object initSettings, PoolCommand command) {
    Entry<Ref> entry = add(ref, action, initSettings);
    entry.terms = command.terms;
    entry.isUnready = true;
    entry.isUnused = !action.isStemCell();
    report(PoolChange.preparing(entry.id, action, command.reason));
  }

  /** Such a call is reported as a cold start, since it waits for one. */
  void claim(Entry<Ref> entry, String callId) {
    entry.isUnused = false;
    if (entry.claims++ == 0) {
      report(PoolChange.started(entry.id, entry.action, callId));
    }
  }

  void remove(Entry<Ref> entry, Loss loss, Action evictedFor) {
    gone(entry.ref, loss, evictedFor);
    host.remove(entry.ref);
  }

  void list(Keeper keeper) {
    long nowMs = nowMs();
    List<Listed> containers = new ArrayList<>();
    for (Entry<Ref> entry : byRef.values()) {
      boolean isReady = !entry.isUnready || entry.claims > 0;
      containers.add(
          new Listed(
              entry.id,
              entry.action,
              nowMs - entry.lastUsedMs,
              nowMs - entry.idleSinceMs,
              isReady));
    }
    report(PoolChange.listed(containers, keeper, Installation.VERSION));
  }

  boolean hasBeenResized() {
    return host.poolMb() != reportedMb;
  }

  void report(PoolChange change) {
    reportedMb = host.poolMb();
    agent.report(reportedMb, change);
  }

  long nowMs() {
    return clockMs.getAsLong();
  }

  private Entry<Ref> add(Ref ref, Action action, Object initSettings) {
    gone(ref, Loss.DESTROYED, null);
    Entry<Ref> entry = new Entry<>(++lastId, ref, action, initSettings, nowMs());
    byRef.put(ref, entry);
    byId.put(entry.id, entry);
    return entry;
  }

  private Entry<Ref> forget(Ref ref) {
    Entry<Ref> entry = byRef.remove(ref);
    return entry == null ? null : byId.remove(entry.id);
  }
}
