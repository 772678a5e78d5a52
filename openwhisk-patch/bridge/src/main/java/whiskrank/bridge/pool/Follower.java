package whiskrank.bridge.pool;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolChange.Loss;
import whiskrank.bridge.protocol.PoolCommand;
import whiskrank.bridge.telemetry.Log;

/**
 * Has a pool follow the keeper that is in force, and OpenWhisk's own rules while there is none. It
 * checks each command against the ledger. Only the pool's own thread may use it.
 */
public final class Follower<Ref> {
  /** How often {@link #tick} must be called. Counting ticks, a pause is not taken for silence. */
  public static final int TICK_MS = 500;

  private static final int MAX_UNCONFIRMED_TICKS = 3000 / TICK_MS;
  private static final int TICKS_PER_REPORT = 4000 / TICK_MS;

  public final Ledger<Ref> ledger;

  private final Host<Ref> host;
  private final Agent agent;
  private final Log log;
  private final long stockLifetimeMs;

  private Map<String, Integer> refusals = new HashMap<>();
  private Keeper keeper;
  private boolean mustList = true;
  private int confirmations;
  private int unconfirmedTicks;
  private int unreportedTicks;

  /** The lifetime is OpenWhisk's {@code pause-grace} plus {@code idle-container}. */
  public Follower(
      Host<Ref> host, Agent agent, Log log, LongSupplier clockMs, long stockLifetimeMs) {
    this.host = host;
    this.agent = agent;
    this.log = log;
    this.stockLifetimeMs = stockLifetimeMs;
    this.ledger = new Ledger<>(host, agent, clockMs);
  }

  public boolean isFollowing() {
    return keeper != null;
  }

  public boolean makesStemCells() {
    return keeper != null && keeper.makesStemCells;
  }

  public void tick() {
    int confirmed = agent.confirmations();
    unconfirmedTicks = confirmed == confirmations ? unconfirmedTicks + 1 : 0;
    confirmations = confirmed;
    follow(unconfirmedTicks > MAX_UNCONFIRMED_TICKS ? null : agent.keeper());
    if (mustList) {
      mustList = false;
      ledger.list(keeper);
    }
    for (Entry<Ref> entry : ledger.where(this::hasExpired)) {
      ledger.remove(entry, Loss.EXPIRED, null);
    }
    ledger.where(this::isKeptRunning).forEach(entry -> host.resume(entry.ref));
    if (++unreportedTicks >= TICKS_PER_REPORT || ledger.hasBeenResized()) {
      ledger.report(PoolChange.alive(refusals));
      refusals = new HashMap<>();
      unreportedTicks = 0;
    }
  }

  /** For a command that has come straight from the agent, or null for a malformed one. */
  public void obey(PoolCommand command) {
    if (command != null && command.type == PoolCommand.Type.LIST) {
      mustList = true;
    } else if (command != null && command.type == PoolCommand.Type.PREPARE) {
      prepareStemCell(command);
    } else if (accepts(command)) {
      applyToContainer(command, ledger.numbered(command.container));
    }
  }

  /**
   * For a command that has come with a call's identity.
   *
   * @param hasStemCell whether {@code start} will take one, and so needs no room
   */
  public void prepare(
      PoolCommand command,
      Action action,
      Object initSettings,
      boolean hasStemCell,
      Supplier<Ref> start) {
    List<Entry<Ref>> victims = accepts(command) ? victimsFor(command, action, hasStemCell) : null;
    if (victims == null) {
      return;
    }
    victims.forEach(victim -> ledger.remove(victim, Loss.EVICTED, action));
    ledger.preparing(start.get(), action, initSettings, command);
  }

  public void refuse(Refusal refusal) {
    refusals.merge(refusal.label(), 1, Integer::sum);
  }

  /**
   * Call it before a call is given a container. One that OpenWhisk would not have had, because it
   * was prepared or has outlived the timeout, must not serve a call with older secrets than its
   * own.
   */
  public void dropOutdated(Action action, Object initSettings) {
    for (Entry<Ref> entry : ledger.entriesOf(action)) {
      boolean isExtra = entry.isUnused || isPastStockLifetime(entry);
      if (isExtra && host.isIdle(entry.ref) && !entry.initSettings.equals(initSettings)) {
        ledger.remove(entry, Loss.EXPIRED, null);
      }
    }
  }

  /** A container that is being prepared, for which the call is to wait. Null if there is none. */
  public Ref claim(Action action, Object initSettings, String callId) {
    for (Entry<Ref> entry : ledger.entriesOf(action)) {
      if (entry.isUnready
          && entry.claims < action.maxConcurrent
          && entry.initSettings.equals(initSettings)) {
        ledger.claim(entry, callId);
        return entry.ref;
      }
    }
    return null;
  }

  /** For a cold start without a stem cell. OpenWhisk's own rule then has the last word. */
  public void makeRoom(Action action) {
    if (keeper == null) {
      return;
    }
    List<Entry<Ref>> idle = idleEntries();
    List<Entry<Ref>> victims =
        Victims.choose(idle, lackingMb(action), Double.NEGATIVE_INFINITY, ledger.nowMs());
    // That rule overcommits once it has evicted anything, and never evicts a stem cell.
    if (victims == null && idle.removeIf(entry -> !entry.action.isStemCell())) {
      victims = idle;
    }
    for (Entry<Ref> victim : victims == null ? List.<Entry<Ref>>of() : victims) {
      ledger.remove(victim, Loss.EVICTED, action);
    }
  }

  private void follow(Keeper next) {
    if (Objects.equals(next, keeper)) {
      return;
    }
    boolean madeStemCells = makesStemCells();
    keeper = next;
    mustList = true;
    ledger.where(entry -> true).forEach(entry -> entry.terms = null);
    if (madeStemCells != makesStemCells()) {
      host.handOverStemCells(makesStemCells());
    }
    log.info(
        next == null
            ? "OpenWhisk's own rules keep the containers"
            : "the keeper " + next.name + " keeps the containers");
  }

  private boolean accepts(PoolCommand command) {
    if (command == null) {
      refuse(Refusal.MALFORMED);
    } else if (keeper == null) {
      refuse(Refusal.NOT_FOLLOWING);
    } else if (!agent.isCurrent(command)) {
      refuse(Refusal.STALE);
    } else {
      return true;
    }
    return false;
  }

  private void applyToContainer(PoolCommand command, Entry<Ref> entry) {
    if (entry == null) {
      refuse(Refusal.GONE);
    } else if (command.type == PoolCommand.Type.KEEP) {
      entry.terms = command.terms;
    } else if (!host.isIdle(entry.ref)) {
      refuse(Refusal.BUSY);
    } else {
      ledger.remove(entry, Loss.EXPIRED, null);
    }
  }

  private void prepareStemCell(PoolCommand command) {
    Action cell = command.stemCell;
    if (!accepts(cell == null ? null : command)) {
      return;
    }
    if (!makesStemCells() || !host.allows(cell)) {
      refuse(Refusal.FORBIDDEN);
    } else {
      prepare(command, cell, null, false, () -> host.startStemCell(cell));
    }
  }

  /** Null, with the reason counted, if the container is not to be prepared. */
  private List<Entry<Ref>> victimsFor(PoolCommand command, Action action, boolean hasStemCell) {
    if (host.hasQueue() || ledger.entriesOf(action).size() >= command.copies) {
      refuse(host.hasQueue() ? Refusal.QUEUE : Refusal.ENOUGH);
      return null;
    }
    int lackingMb = hasStemCell ? 0 : lackingMb(action);
    List<Entry<Ref>> victims =
        Victims.choose(idleEntries(), lackingMb, command.displacesAbove, ledger.nowMs());
    if (victims == null) {
      refuse(Refusal.NO_ROOM);
    }
    return victims;
  }

  private int lackingMb(Action action) {
    return ledger.usedMb() + action.memoryMb - host.poolMb();
  }

  private List<Entry<Ref>> idleEntries() {
    return ledger.where(entry -> host.isIdle(entry.ref));
  }

  /** Without terms, a stem cell has no timeout, but none outlasts the keeper that it belongs to. */
  private boolean hasExpired(Entry<Ref> entry) {
    boolean isDue;
    if (entry.terms != null) {
      isDue = entry.terms.hasExpiredAt(ledger.nowMs() - entry.lastUsedMs);
    } else {
      isDue = entry.action.isStemCell() ? !makesStemCells() : isPastStockLifetime(entry);
    }
    return isDue && (entry.isPaused || host.isIdle(entry.ref));
  }

  private boolean isKeptRunning(Entry<Ref> entry) {
    return entry.terms != null
        && !entry.action.isStemCell()
        && entry.terms.keepsRunningAt(ledger.nowMs() - entry.lastUsedMs)
        && host.isIdle(entry.ref);
  }

  private boolean isPastStockLifetime(Entry<Ref> entry) {
    return ledger.nowMs() - entry.idleSinceMs >= stockLifetimeMs;
  }
}
