package whiskrank.bridge.pool;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolCommand;
import whiskrank.bridge.support.RecordingTelemetry;

/**
 * OpenWhisk's pool, the agent and the clock, around a real follower. Containers are numbered from
 * 1, as the ledger numbers them.
 */
final class PlayedPool implements Host<Integer>, Agent {
  static final long STOCK_LIFETIME_MS = 610_000;
  static final String SECRETS = "secrets";

  final Map<Integer, Action> containers = new TreeMap<>();
  final Set<Integer> busy = new HashSet<>();
  final List<Integer> removed = new ArrayList<>();
  final List<Integer> resumed = new ArrayList<>();
  final List<Boolean> handOvers = new ArrayList<>();
  private final List<JsonObject> changes = new ArrayList<>();

  Keeper keeper = new Keeper("whiskrank", true);
  int poolMb = 1024;
  boolean hasQueue;
  boolean isCurrent = true;
  boolean isRedisRead = true;
  long nowMs;
  int lastContainer;
  private int reads;

  final Follower<Integer> follower =
      new Follower<>(this, this, new RecordingTelemetry(), () -> nowMs, STOCK_LIFETIME_MS);

  /** A cold start, whose call goes on until {@link #free}. */
  int start(Action action) {
    int container = add(action);
    follower.ledger.started(container, action, SECRETS, "call");
    return container;
  }

  void use(int container) {
    busy.add(container);
    follower.ledger.used(container, containers.get(container), SECRETS, "call");
  }

  int free(int container) {
    busy.remove(container);
    follower.ledger.freed(container);
    return container;
  }

  void prepare(PoolCommand command, Action action) {
    follower.prepare(command, action, SECRETS, false, () -> add(action));
  }

  void tickAt(long atMs) {
    nowMs = atMs;
    follower.tick();
  }

  int usedMb() {
    return containers.values().stream().mapToInt(action -> action.memoryMb).sum();
  }

  List<JsonObject> reported(String is) {
    return changes.stream()
        .filter(change -> change.get("is").getAsString().equals(is))
        .collect(toList());
  }

  /** Ticks until the next report of them. */
  JsonObject refusals() {
    int before = reported("alive").size();
    for (int tick = 0;
        tick < 5000 / Follower.TICK_MS && reported("alive").size() == before;
        tick++) {
      follower.tick();
    }
    return reported("alive").get(before).getAsJsonObject("refusals");
  }

  int add(Action action) {
    containers.put(++lastContainer, action);
    busy.add(lastContainer);
    return lastContainer;
  }

  @Override
  public int poolMb() {
    return poolMb;
  }

  @Override
  public boolean hasQueue() {
    return hasQueue;
  }

  @Override
  public boolean isIdle(Integer container) {
    return containers.containsKey(container) && !busy.contains(container);
  }

  @Override
  public void remove(Integer container) {
    assertThat(isIdle(container)).as("the removed container %d is idle", container).isTrue();
    containers.remove(container);
    removed.add(container);
  }

  @Override
  public void resume(Integer container) {
    resumed.add(container);
  }

  @Override
  public boolean allows(Action cell) {
    return cell.kind.equals("nodejs:20");
  }

  @Override
  public Integer startStemCell(Action cell) {
    return add(cell);
  }

  @Override
  public void handOverStemCells(boolean toKeeper) {
    handOvers.add(toKeeper);
  }

  @Override
  public void report(int poolMb, PoolChange change) {
    JsonObject report = JsonParser.parseString(change.toJson(0, 1, 1, poolMb)).getAsJsonObject();
    changes.add(report.getAsJsonObject("change"));
  }

  @Override
  public Keeper keeper() {
    return keeper;
  }

  @Override
  public int confirmations() {
    return isRedisRead ? ++reads : reads;
  }

  @Override
  public boolean isCurrent(PoolCommand command) {
    return isCurrent;
  }
}
